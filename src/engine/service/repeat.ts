// What a question gets that has been asked before.
import type { Material } from "../protocols/panel/material";
import type { Review, Terms } from "../review/model";
import { currentSnapshot } from "../review/queries";
import { hasSpecChanged } from "./against-spec";
import type { Services } from "./host";
import type { ReviewRequest } from "./request";

interface Question {
  snapshot: string;
  base: string | null;
  task: string | null;
  terms: Terms;
  fingerprintWith(task: string | null, terms: Terms): string;
}

/** The review to go on with, or else the one whose verdict stands, if any. `earlier` are the ends of its thread. */
export async function repeatOf(
  services: Services,
  { byAgent, noSecondDraw }: ReviewRequest,
  earlier: readonly Review[],
  { snapshot, base, task, terms, fingerprintWith }: Question,
): Promise<{ resume: string } | { storedAnswer: string | null }> {
  // An agent gets no second draw on the same code, nor a second ceiling for it, by other words or under another name.
  const [asked] =
    (byAgent || noSecondDraw) && earlier.length === 1
      ? earlier.filter((review) => isAbout(review, snapshot, base))
      : [];
  const isNewSpec = terms.spec !== undefined && terms.spec.identity !== asked?.terms.spec?.identity;
  if (asked && !isNewSpec) {
    const author = asked.terms.author ?? terms.author;
    if (isWorthResuming(asked, fingerprintWith(taskOf(services, asked), { ...terms, author })))
      return { resume: asked.id };
  }
  const stands = asked?.decision?.verdict === "changes_requested" && !(await hasSpecChanged(services, asked));
  return { storedAnswer: storedAnswer(earlier, stands ? asked.fingerprint : fingerprintWith(task, terms)) };
}

/** The stored approval or objection that the same question would get again. */
function storedAnswer(earlier: readonly Review[], fingerprint: string): string | null {
  const [only, other] = earlier;
  const verdict = only?.decision?.verdict ?? "undecided";
  // An objection that no peer has looked at in this snapshot is only inherited.
  const wasAsked = only?.calls.some(({ result }) => result?.problem === null) && only.stop?.kind !== "cancelled";
  return only && !other && only.fingerprint === fingerprint && verdict !== "undecided" && wasAsked ? only.id : null;
}

function isAbout(review: Review, snapshot: string, base: string | null): boolean {
  return currentSnapshot(review).id === snapshot && currentSnapshot(review).base === base;
}

function taskOf({ store }: Services, review: Review): string | null {
  return store.blob<Material>(currentSnapshot(review).blob).snapshot.task;
}

/** It has not come to a verdict of its own, and the same peers would be asked, or its ceiling stopped it. */
function isWorthResuming({ decision, stop, fingerprint, turns }: Review, asked: string): boolean {
  const lacksMoney = stop?.kind === "budget" || turns.some(({ endings }) => endings.at(-1)?.kind === "budget");
  const isOpen = decision === null || stop !== null || decision.verdict === "undecided";
  return lacksMoney || (isOpen && (fingerprint === asked || decision === null));
}
