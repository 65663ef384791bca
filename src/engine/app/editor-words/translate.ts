import type { PeerId } from "../../model/catalog";
import { PROBLEM_KINDS, type ProblemKind } from "../../model/problem";
import { remedy } from "../../model/remedy";
import type { Report } from "../../report/json";
import { adviceOf, mendFor } from "../setup/mends";
import { type Button, PHRASES, type Phrase } from "./phrases";

export interface EditorMessage {
  text: string;
  button?: Button;
}

type Trouble = [peer: PeerId, kind: ProblemKind];

function phrasesFor(troubles: Trouble[], words: (peer: PeerId, advice: string) => string): Phrase[] {
  return troubles.flatMap(([peer, kind]): Phrase[] => {
    const [terminal, mend] = [remedy(peer, { kind, message: "" }), mendFor(peer, kind)];
    const button = { label: mend.button, command: "mendReviewer", target: peer };
    return terminal === null ? [] : [[terminal, words(peer, adviceOf(mend)), button]];
  });
}

function translated(message: string, phrases: readonly Phrase[]): EditorMessage {
  let said: EditorMessage = { text: message };
  for (const [terminal, editor, button] of phrases) {
    const [found, target = button?.target] =
      typeof terminal === "string"
        ? said.text.includes(terminal)
          ? [terminal]
          : []
        : (terminal.exec(said.text) ?? []);
    if (found === undefined) continue;
    const text = said.text.replace(found, () => editor ?? found);
    said = { text, button: said.button ?? (button && { ...button, target }) };
  }
  // The editor shows no ids.
  const text = said.text.replace(/(imported )?(R|r)eview [\da-f]{12}\b/g, (_, imported, letter) =>
    imported ? "imported review" : letter === "R" ? "This review" : "this review",
  );
  return { ...said, text };
}

/** An error or a warning. One about a reviewer starts with its name, or has it after a colon. */
export function inEditorWords(message: string): EditorMessage {
  const named = [...message.matchAll(/(?:^|: )(\S+) /g)].map(([, name = ""]) => name).reverse();
  const troubles = named.flatMap((peer) => PROBLEM_KINDS.map((kind): Trouble => [peer, kind]));
  return translated(message, [...phrasesFor(troubles, (_, advice) => advice), ...PHRASES]);
}

export function reportInEditorWords(report: Report): Report {
  const troubles = report.peers.flatMap(({ id, problem }): Trouble[] => (problem ? [[id, problem.kind]] : []));
  const phrases = [...phrasesFor(troubles, (peer, advice) => `${peer}: ${advice}`), ...PHRASES];
  return {
    ...report,
    reasons: report.reasons.map((reason) => translated(reason, phrases).text),
    nextSteps: report.nextSteps.map(({ action, text }) => ({ action, ...translated(text, phrases) })),
  };
}
