import * as z from "zod";
import { type Caller, type Engine, messageOf, PEER_IDS, UserError } from "../engine";
import { SESSION_HANDLERS } from "./sessions/handlers";
import type { Backend } from "./tool";
import { DEFAULT_TOOLS } from "./tools";

/** Makes calls on an engine of this process. */
export function localBackend(engine: Engine): Backend {
  return async ({ tool: name, args, caller }, waiting) => {
    const tool = [...DEFAULT_TOOLS.tools, ...SESSION_HANDLERS].find((known) => known.name === name);
    const parsed = tool?.input.safeParse(args);
    if (tool === undefined || parsed === undefined) return { text: `There is no tool ${name}.`, isError: true };
    if (!parsed.success)
      return {
        text: `MCP error -32602: Invalid arguments for ${name}: ${z.prettifyError(parsed.error).slice(0, 1000)}`,
        isError: true,
      };
    try {
      return await tool.run(parsed.data, { engine, caller, waiting });
    } catch (error) {
      return {
        text: error instanceof UserError ? error.message : `Unexpected error: ${messageOf(error)}`,
        isError: true,
      };
    }
  };
}

/** Whether it has a panel, or the keys of those that --peers names. Faulty settings are for the call itself to report. */
export async function hasReviewers(engine: Engine, { terms: { peers } }: Caller): Promise<boolean> {
  try {
    if (peers === undefined) return (await engine.panel()).length > 0;
    const [named, withKeys] = [peers.split(",").map((peer) => peer.trim()), await engine.peersWithKeys()];
    return PEER_IDS.every((peer) => !named.includes(peer) || withKeys.includes(peer));
  } catch {
    return true;
  }
}
