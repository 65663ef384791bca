import * as z from "zod";
import { Engine, messageOf, UserError } from "../engine";
import type { Backend } from "./tool";
import { DEFAULT_TOOLS } from "./tools";

/** Makes calls on an engine of this process. */
export function localBackend(engine: Engine): Backend {
  return async ({ tool: name, args, caller }, waiting) => {
    const tool = DEFAULT_TOOLS.tools.find((known) => known.name === name);
    const parsed = tool?.input.safeParse(args);
    if (tool === undefined || parsed === undefined) return { text: `There is no tool ${name}.`, isError: true };
    if (!parsed.success)
      return { text: `Invalid arguments for ${name}: ${z.prettifyError(parsed.error).slice(0, 1000)}`, isError: true };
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

/** For a server that is a process of its own. */
export function ownEngine(env: NodeJS.ProcessEnv): { engine: Engine; backend: Backend } {
  const engine = new Engine({ env });
  return { engine, backend: localBackend(engine) };
}
