// `cross-review mcp`. It is a bundle of its own, and loads the engine with the first call.

import { resolve } from "node:path";
import { parseArgs } from "node:util";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import { createServer } from "./server";
import type { Backend } from "./tool";
import { DEFAULT_TOOLS } from "./tools";

const text = { type: "string" } as const;
const OPTIONS = { repo: text, peers: text, author: text, "max-cost": text, "max-rounds": text, tools: text };

let loaded: Promise<Backend> | undefined;
const backend: Backend = async (call, waiting) => {
  loaded ??= import("./editor-or-own").then(({ editorOrOwn }) => editorOrOwn(process.env));
  return (await loaded)(call, waiting);
};

async function serve(args: string[]): Promise<void> {
  const { values } = parseArgs({ args, options: OPTIONS });
  const terms = {
    author: values.author,
    peers: values.peers,
    maxCostUsd: values["max-cost"],
    maxRounds: values["max-rounds"],
  };
  // The wait belongs to this client, so it goes along to an editor.
  const waitMs = Number(process.env.CROSS_REVIEW_MCP_WAIT_MS);
  const isSessions = values.tools?.toLowerCase() === "sessions";
  if (!isSessions && (values.tools ?? "default").toLowerCase() !== "default")
    throw new Error("--tools must be default or sessions");
  const toolSet = isSessions ? (await import("./sessions/catalog")).SESSION_TOOLS : DEFAULT_TOOLS;
  // The user hands out these tokens, so the first start writes them.
  if (isSessions)
    setImmediate(() => void import("./editor-or-own").then(({ writeTokens }) => writeTokens(process.env)));
  // Only an exit ends the checks and agent CLIs that a review has started. The review can be resumed.
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.once(signal, () => process.exit());
  serveStdio(({ era }) =>
    createServer({
      era,
      toolSet,
      backend,
      asksForRoots: values.repo === undefined,
      callerOf: (client, roots) => ({
        client,
        token: process.env.CROSS_REVIEW_CALLER_TOKEN,
        roots: roots ?? [],
        home: roots ? null : resolve(values.repo ?? "."),
        terms,
        ...(waitMs > 0 && { waitMs }),
      }),
    }),
  );
}

serve(process.argv.slice(3)).catch((error: Error) => {
  process.stderr.write(`cross-review: ${error.message.split(/\.\s/)[0]}. See cross-review --help.\n`);
  process.exitCode = 3;
});
