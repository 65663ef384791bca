import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import fc from "fast-check";
import type { Report, Ruling } from "../../src/engine";
import { applyEdits } from "../../src/engine/subject/document/edits";
import { DOCUMENT, Table } from "../support/spec-table";
import { asked, outcome, reviewSpec } from "../support/specs";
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
      world.vendors.scripts.all = (call) => table.mishap(asked(call)) ?? table.answer(asked(call));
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
        const result = await (byAgent ? world.agentsEngine : world.engine).settle(id, [ruling]);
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
        if (report.verdict === "approved" && !report.stale) assert.equal(table.whyNotApprovable(onDisk()), null);
        else assert.ok(report.stale || report.nextSteps.length > 0, `no way out of ${outcome(report)}`);
      }
    }),
    { seed: 5, numRuns: 30, endOnFailure: true },
  );
  for (const status of ["ready_for_implementation", "corrected_and_ready", "blockers_stand", "awaiting_settlement"])
    assert.ok(seen.has(status), status);
});
