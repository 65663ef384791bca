// The preflights on a session, and what its claims of work done rest on.
import type { SessionCall } from "./access";
import { preflight, unbacked } from "./preflight";
import { SUBMITTED_EVIDENCE } from "./submit";
import type { TextReview } from "./texts";

interface Given {
  caller: string;
  task?: string;
  draft?: string;
  evidence?: string;
}

interface Claims {
  /** The problems that each preflight has found. */
  gates: { truthfulness: string[]; evidence: string[] };
  /** No evidence of the operator's shows the work, so reviewers must quote the caller's. */
  needsCorroboration: boolean;
  /** What to submit. Output that only the text shows is a caller's evidence too. */
  evidence: string | undefined;
}

/** On what is given, and else on what is stored. */
export async function checkClaims({ texts, caller }: SessionCall, review: TextReview, given: Given) {
  const stored = texts.subjectOf(review);
  const origin = given.caller === "operator" ? "user" : "agent";
  // A problem quotes its sentence, and a secret is only recognised whole.
  const [task = "", draft = "", fresh = ""] = await texts.masked(
    given.task ?? stored.task,
    given.draft ?? stored.text,
    given.evidence?.trim() ?? "",
  );
  const kept = texts
    .evidenceOf(review)
    .filter(({ item }) => item.forAll && !(fresh && item.name === SUBMITTED_EVIDENCE && item.origin === origin));
  const pieces = [...kept.map(({ item, read }) => ({ ...item, text: read() })), { name: "", origin, text: fresh }];
  const textOf = (some: typeof pieces): string => some.map(({ name, text }) => `${name}\n${text}`).join("\n");
  const models = Object.fromEntries((await texts.panel(caller.terms)).map(({ peer, model }) => [peer, model]));
  const found = preflight({ task, draft, models, evidence: textOf(pieces) });

  const { evidencePreflight, truthfulnessPreflight } = texts.settings().sessions;
  const isShownBy = (some: typeof pieces): boolean => unbacked(found.claims, textOf(some)).length === 0;
  const isOnlyInText = !isShownBy(pieces) && origin === "agent" && evidencePreflight;
  const restsOnAgent = isShownBy(pieces) && !isShownBy(pieces.filter((piece) => piece.origin === "user"));
  return {
    gates: {
      truthfulness: truthfulnessPreflight ? found.contradictions : [],
      evidence: evidencePreflight ? found.unsupported : [],
    },
    needsCorroboration: isOnlyInText || restsOnAgent,
    evidence: isOnlyInText ? `${found.shownOutput}\n${fresh}`.trim() : given.evidence,
  } satisfies Claims;
}
