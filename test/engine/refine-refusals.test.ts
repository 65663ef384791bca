// Which revisions are refused, and that ordinary prose is not.
import assert from "node:assert/strict";
import { test } from "node:test";
import { inventedIn } from "../../src/engine/protocols/refine/invention";
import { checkRevision } from "../../src/engine/protocols/refine/revise";
import { MASK } from "../../src/engine/subject/secrets/mask";
import { MEND, RIGHT_TEXT, WRONG_LINE, WRONG_TEXT } from "../support/drafts";

function refusal(reply: object, text = WRONG_TEXT, handedIn = ""): string {
  const checked = checkRevision(
    { note: "", quote: "", edits: [], text: null, rebuttals: [], ...reply },
    { task: "Mend it.", path: "a.md", text, mode: "ship", focus: null, findings: [], asks: [], evidence: [] },
    handedIn,
  );
  return "refused" in checked ? checked.refused : "";
}
const putting = (replacement: string): object => ({ edits: [{ quote: WRONG_LINE, replacement }] });

test("a revision that is no revision is refused", () => {
  const masked = `${WRONG_TEXT}password: ${MASK}\n`;
  const cases: [string, RegExp][] = [
    [refusal({ text: " \n" }), /is empty/],
    [refusal({ edits: [{ quote: WRONG_TEXT, replacement: "" }] }), /is empty/],
    [refusal({ text: "NOT_READY: the spans differ." }), /is a review/],
    [refusal({ text: "**Verdict:** NOT READY" }), /is a review/],
    [refusal({ text: '{"status": "READY"}' }), /is a review/],
    [refusal({ text: "# Backups\n\n[rest of the text unchanged]" }), /placeholder/],
    [refusal(putting("Backups are kept for TBD days.")), /placeholder/],
    [refusal(putting(`The key is ${MASK}.`)), /masked secret/],
    [refusal({ text: RIGHT_TEXT }, masked), /masked secret/],
    [refusal({ edits: [{ quote: "No such line.", replacement: "Other." }] }), /not in the document/],
    [refusal({ edits: [MEND], text: RIGHT_TEXT }), /not both/],
    [refusal({}), /copy a passage/],
    [refusal({ edits: [MEND] }, masked), /^$/],
    [refusal({ text: RIGHT_TEXT }), /^$/],
    [refusal(putting("Fixed in 3f9a2c1."), WRONG_TEXT, "See 3f9a2c1."), /^$/],
  ];
  for (const [refused, expected] of cases) assert.match(refused, expected);
});

test("invented hashes and results are found", () => {
  const claims = [
    "Fixed in 3f9a2c1.",
    "See commit 123456a.",
    `sha512: ${"9c".repeat(64)}`,
    "All 42 tests passed.",
    "=== 12 passed in 0.4s ===",
    "Result: 12 passed, 0 failed",
    "I made sure that the tests passed.",
    "After the fix, the suite is green.",
    "It has 93% line coverage.",
    "The linter exited with code 0.",
  ];
  assert.deepEqual(
    claims.filter((claim) => inventedIn(claim, ["Merge once the tests have passed."]).length === 0),
    [],
  );
  assert.deepEqual(inventedIn("13 passed.", ["12 passed."]), ["13 passed"]);
});

test("ordinary text, and evidence in other words, raise no alarm", () => {
  const prose = [
    "Due on 2026-03-01 (20260301), at 1700000000.",
    "The overlay is #1a2b3c4d on #ff8800.",
    "Keys are Ed25519, and the limit is 1e10000 or 0xdeadbe01.",
    "An id is 550e8400-e29b-41d4-a716-446655440000.",
    "Name a commit, such as a1b2c3d.",
    "The facade was defaced.",
    "Lock the account on 5 failed logins.",
    "The sort makes 2 passes, and in 2024 failed payments rose.",
    "Deploy once the\ntests have passed, or if the build is green.",
    "Aim for 80% coverage.",
  ];
  assert.deepEqual(
    prose.flatMap((text) => inventedIn(text, [])),
    [],
  );
  const log = "commit 3f9a2c1d8e7b6a5f\n12 passed in 1.2s\n91% coverage";
  assert.deepEqual(inventedIn("In 3F9A2C1, 12 tests\npassed, with 91% line coverage.", [log]), []);
});

// A pattern that backtracked would not end on these.
test("a long text of near misses is checked", () => {
  for (const piece of ["a1", "1", "1 ", " ", " \n", "if ", "a1b2c3d ", "if 1 passed. ", "1/"]) {
    const text = piece.repeat(150_000 / piece.length);
    assert.deepEqual(inventedIn(`${text} . 7 passed.`, [text]), ["7 passed"]);
  }
});
