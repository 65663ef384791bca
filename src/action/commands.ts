// What a comment asks for. The pull request's own text and commits are never read for a command.

/** A `finding` of null is that of the comment's thread. */
export type Wish =
  | { kind: "review"; commit: string | null }
  | { kind: "dismiss"; finding: string | null; reason: string }
  | { kind: "reopen"; finding: string | null }
  | { kind: "waive"; ask: string }
  | { kind: "excuse"; peer: string }
  | { kind: "reply"; finding: string | null; text: string }
  | { kind: "answer"; ask: string; text: string }
  | { kind: "unknown" };

export const COMMANDS =
  "The commands are /cross-review, and /cross-review reply F1 TEXT, answer A1 TEXT, dismiss F1 REASON, reopen F1, waive A1, waive PATH or excuse REVIEWER.";

const COMMAND = /^\/cross-review(?:\s+(\S+)\s*(.*))?$/is;
const COURTESY =
  /^(thanks?|thx|ty|you|ok(ay)?|good|nice|great|catch|point|agreed?|ack|1|done|addressed|fix(ed|ing)?|i|i'll|will|do|it|this|now|in|[\da-f]{7,64})$/;
/** The reviewers know their own words, and a reply has a limit. */
const LONGEST_QUOTE = 200;

/** An ask's id, or a file's path. A path may hold spaces, so it is the rest of the line, or stands in backticks. */
function waived(rest: string): string {
  const [named = ""] = rest.split("\n");
  return (/^`([^`]+)`/.exec(named) ?? /^(A\d+)\s/i.exec(named))?.[1] ?? named.trim();
}

/** Thanks and assent, which give a reviewer nothing to answer. */
function isCourtesy(text: string): boolean {
  const words =
    text
      .toLowerCase()
      .replace(/:\w+:/g, "")
      .match(/[\p{L}\p{N}'?]+/gu) ?? [];
  return words.every((word) => COURTESY.test(word));
}

/**
 * `gate` is the login that opened the comment's thread, and null outside a finding's thread. There, all is a reply but
 * for courtesies and what starts with a person's name.
 */
export function wishesIn(body: string, gate: string | null): Wish[] {
  const whole = body.replace(/\r\n?/g, "\n").trim();
  // As the button "Quote reply" leaves it. Without the blank line, the quote goes on.
  const [quote = ""] = /^(?:>.*\n+)*>.*(?:\n[ \t]*\n|$)/.exec(whole) ?? [];
  const said = whole.slice(quote.length).trim();
  if (COMMAND.test(said)) {
    const lines = said.split(/\n/).flatMap((line) => line.trim() || []);
    return (lines.every((line) => COMMAND.test(line)) ? lines : [said]).map((one) => commandIn(one, gate !== null));
  }
  const addressee = /^@([\w-]+)/.exec(said)?.[1]?.toLowerCase();
  const isForPerson = addressee !== undefined && addressee !== "cross-review" && addressee !== gate?.toLowerCase();
  if (gate === null || isForPerson || isCourtesy(said)) return [];
  const context = quote.length > LONGEST_QUOTE ? `${quote.slice(0, LONGEST_QUOTE).toWellFormed()}…\n\n` : quote;
  return [{ kind: "reply", finding: null, text: context + said }];
}

function commandIn(said: string, isInThread: boolean): Wish {
  const [, verb = "", rest = ""] = COMMAND.exec(said) ?? [];
  const [, id = null, text = ""] = /^(?:([AF]\d+)[:,]?(?:\s+|$))?(.*)$/is.exec(rest) ?? [];
  const kind = verb.toLowerCase();
  if (/^([0-9a-f]{7,64})?$/.test(kind)) return { kind: "review", commit: kind || null };
  if (id !== null || isInThread) {
    if (kind === "dismiss") return { kind, finding: id, reason: text };
    if (kind === "reopen") return { kind, finding: id };
    if (kind === "reply") return { kind, finding: id, text };
  }
  if (kind === "answer" && id !== null) return { kind, ask: id, text };
  if (kind === "waive" && rest !== "") return { kind, ask: waived(rest) };
  if (kind === "excuse" && rest !== "") return { kind, peer: rest.split(/\s/)[0] ?? "" };
  return { kind: "unknown" };
}
