import { ASK_THE_USER, type Caller, type Engine, openEngine } from "../engine";
import { openEditors, relay } from "./editors";
import { hasReviewers, localBackend } from "./local";
import type { Backend, Outcome } from "./tool";

const EDITOR_IS_OFF =
  "The editor's keys and models are out of reach: it is closed, or its MCP server is off (the setting crossReview.mcpServer).";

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
    const [nearest] = editors;
    if (nearest === undefined) return sayingEditorIsOff(await own(call, waiting), engine, call.caller);
    // If nobody has reviewers, the editor is where a person can be told.
    const isHelpless = !(await hasReviewers(engine, call.caller));
    return (isHelpless && (await relay(nearest, call, waiting, true))) || own(call, waiting);
  };
}

/** A user whose keys are in the editor must not be sent to look for a missing one. */
async function sayingEditorIsOff(outcome: Outcome, engine: Engine, caller: Caller): Promise<Outcome> {
  const { isError, text } = outcome;
  // Clients of the sessions tools read the code that an error starts with.
  const [code = ""] = /^no_eligible_reviewer_peers: /.exec(text) ?? [];
  if (!isError || !(code || text.includes(ASK_THE_USER))) return outcome;
  const isSetUp = (await hasReviewers(engine, caller)) && (await engine.panel()).every(({ problem }) => !problem);
  return isSetUp ? outcome : { isError, text: `${code}${EDITOR_IS_OFF} Without them: ${text.slice(code.length)}` };
}

/** What keeps it from doing so is said by the first call that needs a token. */
export function writeTokens(env: NodeJS.ProcessEnv): void {
  try {
    openEngine({ env }).texts.tokens.ensure();
  } catch {}
}
