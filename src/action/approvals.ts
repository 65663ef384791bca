// A status stays with its commit, so a branch that is set back to an approved one can be merged before any job has run.
import type { FindingReport, Report } from "../engine";
import type { Git } from "./git";
import type { GitHub } from "./github";
import type { Run } from "./review";

const OBJECTED = "A later review objects to this code. A maintainer's /cross-review judges it again.";

export function noteApproval({ pull: { head, base }, record: { state } }: Run): void {
  if (!state.approved.some((known) => known.commit === head.sha && known.base === base.ref))
    state.approved.push({ commit: head.sha, base: base.ref });
}

/** Takes the green status from each earlier commit that may have what the review objects to. */
export async function revokeApprovals(github: GitHub, { git, pull, record }: Run, { findings }: Report): Promise<void> {
  const objections = findings.filter(({ state, blocking }) => state === "open" && blocking);
  for (const approval of record.state.approved) {
    const { commit, base } = approval;
    if (commit === pull.head.sha || !objections.some((finding) => mayShare(git, finding, commit, pull.head.sha)))
      continue;
    await github.setStatus({ base: { ...pull.base, ref: base }, head: { sha: commit } }, "pending", OBJECTED);
    record.state.approved = record.state.approved.filter((other) => other !== approval);
  }
}

/** Both have the quoted lines, or both have removed them. After a push by force, the earlier one is not at hand. */
function mayShare(git: Git, { quote }: FindingReport, earlier: string, head: string): boolean {
  const lines = quote.split("\n").map((line) => line.trim());
  const [longest] = lines.sort((a, b) => b.length - a.length);
  const has = (commit: string): boolean =>
    git.run(["grep", "-qF", "-f", "-", commit, "--"], `${longest}\n`).status === 0;
  return git.run(["cat-file", "-e", earlier]).status !== 0 || has(earlier) === has(head);
}
