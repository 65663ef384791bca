// `cross-review mcp`. It is a bundle of its own, and loads the engine with the first call.

import { resolve } from "node:path";
import { parseArgs } from "node:util";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import { openEditors, relay } from "./editors";
import { createServer } from "./server";
import { SESSION_TOOLS } from "./sessions/catalog";
import type { Backend } from "./tool";
import { DEFAULT_TOOLS } from "./tools";

const text = { type: "string" } as const;
const OPTIONS = { repo: text, peers: text, author: text, "max-cost": text, "max-rounds": text, tools: text };

/** An open editor makes the call, with its keys and models. Without one that has reviewers, this process does. */
function editorOrOwn(): Backend {
  let own: ReturnType<typeof import("./local").ownEngine> | undefined;
  return async (call, waiting) => {
    own ??= (await import("./local")).ownEngine(process.env);
    const { roots, home } = call.caller;
    const editors = openEditors(own.dataDir, home === null ? roots : [home]);
    for (const editor of editors) {
      const outcome = await relay(editor, call, waiting, false);
      if (outcome) return outcome;
    }
    // If nobody has reviewers, the editor is where a person can be told.
    const [nearest] = editors;
    const isHelpless = nearest && !(await own.hasReviewers(call.caller));
    return (isHelpless && (await relay(nearest, call, waiting, true))) || own.backend(call, waiting);
  };
}

function serve(args: string[]): void {
  const { values } = parseArgs({ args, options: OPTIONS });
  const terms = {
    author: values.author,
    peers: values.peers,
    maxCostUsd: values["max-cost"],
    maxRounds: values["max-rounds"],
  };
  // The wait belongs to this client, so it goes along to an editor.
  const waitMs = Number(process.env.CROSS_REVIEW_MCP_WAIT_MS);
  const backend = editorOrOwn();
  const isSessions = values.tools?.toLowerCase() === "sessions";
  if (!isSessions && (values.tools ?? "default").toLowerCase() !== "default")
    throw new Error("--tools must be default or sessions");
  // The user hands out these tokens, so the first start writes them.
  if (isSessions) setImmediate(() => void import("./local").then(({ writeTokens }) => writeTokens(process.env)));
  // Only an exit ends the checks and agent CLIs that a review has started. The review can be resumed.
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.once(signal, () => process.exit());
  serveStdio(() =>
    createServer({
      toolSet: isSessions ? SESSION_TOOLS : DEFAULT_TOOLS,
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

try {
  serve(process.argv.slice(3));
} catch (error) {
  process.stderr.write(`cross-review: ${(error as Error).message.split(/\.\s/)[0]}. See cross-review --help.\n`);
  process.exitCode = 3;
}
