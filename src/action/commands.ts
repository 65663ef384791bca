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

/** An ask's id, or a file's path. A path may hold spaces, so it is the rest of the line, or stands in backticks. */
function waived(rest: string): string {
  const [named = ""] = rest.split("\n");
  return (/^`([^`]+)`/.exec(named) ?? /^(A\d+)\s/i.exec(named))?.[1] ?? named.trim();
}

/** Null if it is not for the gate. In a finding's thread all is a reply, but for what starts with a person's name. */
export function wishIn(body: string, isInThread: boolean): Wish | null {
  const said = body.replace(/\r\n?/g, "\n").trim();
  const [isCommand, verb = "", rest = ""] = /^\/cross-review(?:\s+(\S+)\s*(.*))?$/is.exec(said) ?? [];
  if (isCommand === undefined) {
    const isForPerson = /^@(?!cross-review|github-actions)\w/i.test(said);
    return isInThread && !isForPerson ? { kind: "reply", finding: null, text: said } : null;
  }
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
