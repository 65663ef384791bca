import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import fc from "fast-check";
import type { Report, Ruling } from "../../src/engine";
import { applyEdits } from "../../src/engine/document/edits";
import { type Asked, amended, asked, audited, outcome, REJECTION, reviewSpec } from "../support/specs";
import type { Behaviour } from "../support/vendors";
import { World } from "../support/world";

test("an edit applies exactly where its quote stands once, and leaves all other bytes alone", () => {
  const textOf = (...pieces: string[]) =>
    fc.array(fc.constantFrom("a", "b", " ", "$&", "é", ...pieces), { maxLength: 14 });
  const plain = (text: string): string => text.replaceAll("\r\n", "\n");
  let applied = 0;
  fc.assert(
    fc.property(textOf("\n", "\r\n"), textOf("\n", "\r\n"), textOf("\n", "\r\n"), textOf("\n", "c"), (...pieces) => {
      const [before = "", old = "", after = "", replacement = ""] = pieces.map((piece) => piece.join(""));
      const [text, quote] = [before + old + after, plain(old)];
      const places = [...Array(text.length).keys()].filter((at) => plain(text).startsWith(quote, at));
      const edited = applyEdits(text, [{ quote, replacement }]);
      if (places.length > 1 || quote.trim() === "") return assert.ok("refused" in edited);
      if ("refused" in edited) return assert.ok(plain(text).includes(replacement) && replacement.includes(quote));
      applied++;
      assert.equal(plain(edited.text), plain(before) + replacement + plain(after));
      assert.ok(edited.text.startsWith(before) && edited.text.endsWith(after));
      if (/\r/.test(text) && !/(?<!\r)\n/.test(text)) assert.doesNotMatch(edited.text, /(?<!\r)\n/);
    }),
    { seed: 5, numRuns: 2000 },
  );
  assert.ok(applied > 1000);
});

// Each rule's line ends in a version, which every edit raises. So the servers can tell which text an auditor saw.
const TOPICS = ["quota", "retention", "locale", "cursor"];
const ruleLine = (topic: string): string => `The ${topic} rule holds`;
const DOCUMENT = `# Rules\n${TOPICS.map((topic) => `\n## ${topic}\n\n${ruleLine(topic)} in version 0.\n`).join("")}`;
const versionIn = (text: string, topic: string): string =>
  new RegExp(`${topic} rule holds in version \\d+\\.`).exec(text)?.[0] ?? "";

/** Scripted peers that act on a list of dice, and a record of what they said that owes nothing to the engine. */
class Table {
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

  answer(task: Asked): Behaviour {
    // Without a refusal here, a pipeline that never ends would hang the test.
    if (++this.calls > 200) return { status: 401 };
    const mishap = this.roll(task, 1, 50);
    if (mishap < 2) return mishap === 0 ? { status: 401 } : { reply: "Not JSON." };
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
    const isNews = task.task !== "appeal" && task.slice !== 5 && task.replies === 0 && !this.raised.has(topic);
    const severity = isNews ? ["high", "high", "medium"][this.roll(task, 5, 9)] : undefined;
    const title = `${topic} ${severity === "high" ? "blocks" : "lacks"}`;
    const findings = severity ? [{ severity, title, detail: title, path: task.path, quote: ruleLine(topic) }] : [];
    if (severity) this.raised.add(topic);
    if (severity === "high") this.open.add(topic);
    return amended(audited(task), { status: severity === "high" ? "NOT_READY" : "READY", findings, votes: cast });
  }

  requireApprovable(text: string): void {
    assert.ok(this.audited.has(text.trim()), "no auditor has read the approved text");
    for (const topic of TOPICS) {
      const line = versionIn(text, topic);
      if (this.dismissed.has(topic)) continue;
      assert.ok(!this.open.has(topic), `the blocker on ${topic} is open`);
      assert.ok(line.endsWith(" 0.") || this.confirmed.has(line), `nobody has verified "${line}"`);
    }
  }
}

const ACTS = ["resume", "write", "dismiss", "edit", "agent rejects", "agent edits", "type"] as const;

test("whatever peers and user do, the pipeline ends, and approves no open blocker or unverified edit", async (t) => {
  const world = await World.empty(t, ["codex", "claude", "gemini"]);
  const seen = new Set<string>();
  let run = 0;
  const behaviour = fc.record({
    dice: fc.noBias(fc.array(fc.nat(9999), { minLength: 97, maxLength: 97 })),
    mode: fc.constantFrom("fast", "fast", "thorough"),
    settler: fc.constantFrom("gemini", "gemini", "me"),
    acts: fc.noBias(fc.array(fc.tuple(fc.constantFrom(...ACTS), fc.nat(3)), { minLength: 2, maxLength: 7 })),
  });
  await fc.assert(
    fc.asyncProperty(behaviour, async ({ dice, mode, settler, acts }) => {
      const table = new Table(dice);
      const path = `specs/${run++}.md`;
      const file = world.repo.path(path);
      world.repo.write({ [path]: DOCUMENT });
      world.vendors.scripts.all = (call) => table.answer(asked(call));
      let report = await reviewSpec(world, { file, mode, settler, profile: "patch" });
      const { id } = report;
      const onDisk = (): string => readFileSync(file, "utf8");

      const act = async (name: (typeof ACTS)[number], nth: number): Promise<Report> => {
        if (name === "resume") return world.resume(id, { takeChanges: true });
        if (name === "write") return world.engine.acceptEdits(id);
        // Ids follow the order in which replies arrive, which no seed fixes.
        const finding = report.findings.toSorted((a, b) => a.title.localeCompare(b.title))[
          nth % report.findings.length
        ];
        if (name === "type") world.repo.write({ [path]: `${onDisk()}Note ${nth}.\n` });
        if (name === "type" || finding === undefined) return world.engine.show(id);
        const topic = finding.title.split(" ")[0] as string;
        const byAgent = name.startsWith("agent");
        const text = byAgent && report.pipeline?.diff ? (await world.engine.revision(id)).after : onDisk();
        const ruling: Ruling = name.includes("edit")
          ? { finding: finding.id, verdict: "accept", edits: table.edit(text, topic) }
          : { finding: finding.id, verdict: "reject", reason: "No." };
        const result = await world.engine.settle(id, [ruling], { byAgent });
        if (!byAgent) table.dismissed[name === "dismiss" ? "add" : "delete"](topic);
        return result;
      };

      for (const [name, nth] of [["write", 0], ...acts, ["resume", 0], ["write", 0]] as typeof acts) {
        seen.add(report.pipeline?.status ?? "");
        report = await act(name, nth).catch((error: Error) => {
          assert.equal(error.name, "UserError", error.stack);
          return world.engine.show(id);
        });
        assert.ok(table.calls <= 200 && report.state === "finished");
        if (report.verdict === "approved" && !report.stale) table.requireApprovable(onDisk());
        else assert.ok(report.stale || report.nextSteps.length > 0, `no way out of ${outcome(report)}`);
      }
    }),
    { seed: 5, numRuns: 30, endOnFailure: true },
  );
  for (const status of ["ready_for_implementation", "corrected_and_ready", "blockers_stand", "awaiting_settlement"])
    assert.ok(seen.has(status), status);
});
