import { openEngine } from "../engine";
import { openEditors, relay } from "./editors";
import { hasReviewers, localBackend } from "./local";
import type { Backend } from "./tool";

/** An open editor makes the call, with its keys and models. Without one that has reviewers, this process does. */
export function editorOrOwn(env: NodeJS.ProcessEnv): Backend {
  const engine = openEngine({ env });
  const own = localBackend(engine);
  return async (call, waiting) => {
    const { roots, home } = call.caller;
    const editors = openEditors(engine.dataDir, home === null ? roots : [home]);
    for (const editor of editors) {
      const outcome = await relay(editor, call, waiting, false);
      if (outcome) return outcome;
    }
    // If nobody has reviewers, the editor is where a person can be told.
    const [nearest] = editors;
    const isHelpless = nearest && !(await hasReviewers(engine, call.caller));
    return (isHelpless && (await relay(nearest, call, waiting, true))) || own(call, waiting);
  };
}

/** What keeps it from doing so is said by the first call that needs a token. */
export function writeTokens(env: NodeJS.ProcessEnv): void {
  try {
    openEngine({ env }).texts.tokens.ensure();
  } catch {}
}
