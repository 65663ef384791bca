// Models and gateways put words around the JSON that they were asked for.

import type { Message } from "../../../model/prompt";

const FENCED_OBJECT = /^```(?:json)?[ \t]*\r?\n(\s*\{[\s\S]*?)^```[ \t]*\r?$/gim;
const HOLDS_BACK = /^\s*\{\s*"status"\s*:\s*"(NOT_READY|NEEDS_EVIDENCE)"/;
const LONGEST_SENTENCE = 300;

const squeezed = (text: string): string => text.replace(/^[+-]|[\s\\]/gm, "");

/**
 * The reply without reasoning that ends in a lone </think>, and without words beside its one fenced object. It stays as it
 * is if the object stands in what the model was `shown`, since it may merely be quoting that.
 */
export function withoutProse(reply: string, shown: readonly Message[]): string {
  const end = /^\s*(\{|```)/.test(reply) ? -1 : reply.indexOf("</think>");
  const answer = end === -1 ? reply : reply.slice(end + "</think>".length);
  const json = fencedObjectIn(answer) ?? answer;
  if (json === reply) return reply;
  const wanted = squeezed(json);
  return shown.some(({ role, text }) => role === "user" && squeezed(text).includes(wanted)) ? reply : json;
}

/** Beside more than a sentence, only an object that approves nothing counts: the words may hold an objection. */
function fencedObjectIn(answer: string): string | null {
  const [block, another] = answer.matchAll(FENCED_OBJECT);
  if (block === undefined || another !== undefined) return null;
  const [fenced, json = ""] = block;
  const prose = answer.replace(fenced, "\n").trim();
  if (/"status"\s*:/.test(prose)) return null;
  const isOneSentence = prose.length <= LONGEST_SENTENCE && !/\n|[.!?;]\s|[。！？]./.test(prose);
  return isOneSentence || HOLDS_BACK.test(json) ? json : null;
}
