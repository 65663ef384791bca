// What only a spec's author can decide: the questions put to them, and their answers. Pure.

import type { Finding, Review } from "../../model/review";
import { findingStatusOf, findingsWith, isBlocker, specStateOf } from "./finding-status";
import { letteredOptions, optionLetter } from "./labels";

export const MOST_OPTIONS = 6;

export interface Question {
  question: string;
  /** Answers that would resolve the finding. The author may give any other. */
  options: string[];
  askedBy: string;
  answer: string | null;
}

export interface QuestionReport extends Question {
  finding: string;
  /** Other findings that hang on the same decision. */
  alsoFor: string[];
  blocking: boolean;
}

/** Oldest first, each with its last answer. */
export function questionsOn(review: Review, { id }: Finding): Question[] {
  const own = specStateOf(review).settlements.filter(({ finding }) => finding === id);
  const questions: Question[] = [];
  for (const { verdict, by, question = "", options = [], reason } of own) {
    const last = questions.at(-1);
    if (verdict === "ask") questions.push({ question, options, askedBy: by, answer: null });
    else if (verdict === "answer" && last) last.answer = reason;
  }
  return questions;
}

export function answersOn(review: Review, finding: Finding): Question[] {
  return questionsOn(review, finding).filter(({ answer }) => answer !== null);
}

export function lastQuestionOn(review: Review, finding: Finding): Question | undefined {
  return questionsOn(review, finding).at(-1);
}

/** Those that are open, and those whose answer is not an edit yet. Blockers come first. */
export function waitingQuestions(review: Review): QuestionReport[] {
  const isBlocking = (finding: Finding): number => Number(isBlocker(review, finding));
  const waiting = new Map<string, QuestionReport>();
  for (const finding of findingsWith(review, "asked", "answered").sort((a, b) => isBlocking(b) - isBlocking(a))) {
    const asked = lastQuestionOn(review, finding) as Question;
    const key = JSON.stringify([asked.question, asked.answer]);
    const first = waiting.get(key);
    if (first) first.alsoFor.push(finding.id);
    else waiting.set(key, { finding: finding.id, alsoFor: [], blocking: isBlocker(review, finding), ...asked });
  }
  return [...waiting.values()];
}

/** The findings that hang on the same decision as this one, which its answer is for too. */
export function askedAlike(review: Review, finding: Finding): Finding[] {
  const question = lastQuestionOn(review, finding)?.question;
  return review.findings.filter(
    (other) =>
      other !== finding &&
      lastQuestionOn(review, other)?.question === question &&
      !["dismissed", "withdrawn"].includes(findingStatusOf(review, other)),
  );
}

/** A letter alone, such as "b" or "(B)", stands for that option. */
export function spelledOut(answer: string, { options }: Question): string {
  const letter = /^\(?([a-z])[.)]?$/.exec(answer.trim().toLowerCase())?.[1];
  return options.find((_, index) => optionLetter(index) === letter) ?? answer;
}

/** For a prompt, so that nobody raises or asks the same again. */
export function openQuestionLines(review: Review): string[] {
  return waitingQuestions(review)
    .filter(({ answer }) => answer === null)
    .map(({ question, blocking }) => `- ${JSON.stringify(question)}${blocking ? " (a blocker)" : ""}`);
}

/** For a prompt, below the finding. */
export function questionLines({ question, options, answer }: Question): string[] {
  return [
    `  the author was asked: ${JSON.stringify([question, ...letteredOptions(options)].join(" "))}`,
    answer === null
      ? "  the author has not answered, but has changed the document since"
      : `  the author's answer: ${JSON.stringify(answer)}`,
  ];
}
