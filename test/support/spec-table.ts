import { type Asked, amended, audited, REJECTION } from "./specs";
import type { Behaviour, Streamed } from "./vendors";

// Each rule's line ends in a version, which every edit raises. So the servers can tell which text an auditor saw.
const TOPICS = ["quota", "retention", "locale", "cursor"];
const ruleLine = (topic: string): string => `The ${topic} rule holds`;
export const DOCUMENT = `# Rules\n${TOPICS.map((topic) => `\n## ${topic}\n\n${ruleLine(topic)} in version 0.\n`).join("")}`;
const versionIn = (text: string, topic: string): string =>
  new RegExp(`${topic} rule holds in version \\d+\\.`).exec(text)?.[0] ?? "";

/** Scripted peers that act on a list of dice, and a record of what they said that owes nothing to the engine. */
export class Table {
  /** Topics with a blocker that has been neither confirmed fixed, withdrawn nor dismissed. */
  readonly open = new Set<string>();
  readonly dismissed = new Set<string>();
  readonly confirmed = new Set<string>();
  readonly audited = new Set<string>();
  private readonly raised = new Set<string>();
  private version = 0;
  calls = 0;

  constructor(private readonly dice: number[]) {}

  /** The same call gets the same roll, in whichever order the slices arrive. */
  private roll({ task, slice, replies }: Asked, salt: number, sides: number): number {
    const seed = task.length * 7 + (slice ?? 0) * 3 + replies + this.version * 5 + salt * 11;
    return (this.dice[seed % this.dice.length] as number) % sides;
  }

  edit(text: string, topic: string): { quote: string; replacement: string }[] {
    return [{ quote: versionIn(text, topic), replacement: `${topic} rule holds in version ${++this.version}.` }];
  }

  mishap(task: Asked): Behaviour | null {
    // Without a refusal here, a pipeline that never ends would hang the test.
    if (++this.calls > 200) return { status: 401 };
    const mishap = this.roll(task, 1, 50);
    return mishap === 0 ? { status: 401 } : mishap === 1 ? { reply: "Not JSON." } : null;
  }

  answer(task: Asked): Streamed {
    const topicOf = (id: string): string =>
      new RegExp(`^${id} \\(.*\\): (\\w+)`, "m").exec(task.call.prompt)?.[1] ?? "";
    if (task.task === "settle") {
      const dispositions = task.findings
        .toSorted((a, b) => topicOf(a).localeCompare(topicOf(b)))
        .map((finding) => {
          const edits = this.edit(task.document, topicOf(finding));
          const accepted = { verdict: "accept", edits, criterion: "It holds.", alsoAffects: [] };
          return { finding, ...(this.roll(task, 2, 3) === 0 ? REJECTION : accepted) };
        });
      return { reply: { dispositions } };
    }
    if (task.task !== "appeal" && task.task !== "self review") this.audited.add(task.document.trim());
    const cast = task.findings.map((finding) => {
      const topic = topicOf(finding);
      const closing = task.task === "appeal" ? "reject" : "fixed";
      const vote = [closing, closing, closing, "uphold", "unsure"][this.roll(task, 3 + topic.length, 5)];
      const line = versionIn(task.document, topic);
      const isQuoted = this.roll(task, 4, 8) > 0;
      if (vote === closing && isQuoted) {
        this.open.delete(topic);
        this.confirmed.add(line);
      } else if (task.call.prompt.includes(`${topic} blocks`)) this.open.add(topic);
      return { finding, vote, reason: "", path: task.path, quote: isQuoted ? line : "Not in the document at all." };
    });
    // Each slice has one topic to raise, so that the record needs no ids.
    const topic = TOPICS[((task.slice ?? 1) - 1) % TOPICS.length] as string;
    const isNew = task.task !== "appeal" && task.slice !== 5 && task.replies === 0 && !this.raised.has(topic);
    const severity = isNew ? ["high", "high", "medium"][this.roll(task, 5, 9)] : undefined;
    const title = `${topic} ${severity === "high" ? "blocks" : "lacks"}`;
    const findings = severity ? [{ severity, title, detail: title, path: task.path, quote: ruleLine(topic) }] : [];
    if (severity) this.raised.add(topic);
    if (severity === "high") this.open.add(topic);
    return amended(audited(task), { status: severity === "high" ? "NOT_READY" : "READY", findings, votes: cast });
  }

  whyNotApprovable(text: string): string | null {
    if (!this.audited.has(text.trim())) return "no auditor has read the approved text";
    for (const topic of TOPICS) {
      const line = versionIn(text, topic);
      if (this.dismissed.has(topic)) continue;
      if (this.open.has(topic)) return `the blocker on ${topic} is open`;
      if (!line.endsWith(" 0.") && !this.confirmed.has(line)) return `nobody has verified "${line}"`;
    }
    return null;
  }
}
