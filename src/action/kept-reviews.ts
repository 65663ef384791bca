// The refs that carry a review from run to run. Each review is a commit on top of the last, so their history is the record.
import { sha256 } from "../engine";
import type { Git } from "./git";
import type { PullRequest } from "./github";

const BUNDLE = "review.json";

export function bundleAt(git: Git, commit: string): Buffer {
  return Buffer.from(git.must(["cat-file", "blob", `${commit}:${BUNDLE}`]));
}

/** The branch that a review was made on. Null for a damaged file, which the import then refuses. */
export function branchIn(bundle: Buffer | null): string | null {
  try {
    return JSON.parse(String(bundle)).events[0].snapshot.branch;
  } catch {
    return null;
  }
}

export class KeptReviews {
  readonly ofPull: string;
  /** A status belongs to a commit, so another pull request with the same files must not get a second draw. */
  readonly ofCode: string;
  /** The commit of each ref that the remote had. Only its successor can take its place. */
  private tips = new Map<string, string>();

  constructor(
    private readonly git: Git,
    { number, base, head }: PullRequest,
  ) {
    const code = `${git.must(["rev-parse", `${head.sha}^{tree}`])} ${base.ref}`;
    this.ofPull = `refs/cross-review/pull/${number}`;
    this.ofCode = `refs/cross-review/code/${sha256(code).slice(0, 40)}`;
    this.fetch();
  }

  /** Null only if the remote said that there is none: a fetch that fails must not shake off an objection. */
  read(ref: string): Buffer | null {
    const tip = this.tips.get(ref);
    return tip === undefined ? null : bundleAt(this.git, tip);
  }

  /** The tree that holds the pull request's review. */
  get tree(): string {
    return this.git.must(["rev-parse", `${this.tips.get(this.ofPull)}^{tree}`]);
  }

  /** Fails if another run has written since these refs were read. */
  keep(refs: string[], bundle: string, message: string): void {
    const { git } = this;
    const tree = git.treeOf(BUNDLE, bundle);
    const tips = refs.map((ref) => this.tips.get(ref));
    if (tips.every((tip) => tip && git.must(["rev-parse", `${tip}^{tree}`]) === tree)) return;
    const parents = [...new Set(tips)].flatMap((tip) => (tip ? ["-p", tip] : []));
    const commit = git.must(["commit-tree", tree, ...parents], message);
    git.must(["push", "--quiet", "--no-verify", "--atomic", "origin", ...refs.map((ref) => `${commit}:${ref}`)]);
    for (const ref of refs) this.tips.set(ref, commit);
  }

  /** For an objection, which must not lose a race to an approval. */
  insist(refs: string[], bundle: string, message: string): void {
    try {
      this.keep(refs, bundle, message);
    } catch {
      this.fetch();
      this.keep(refs, bundle, message);
    }
  }

  private fetch(): void {
    const listed = this.git.must(["ls-remote", "origin", this.ofPull, this.ofCode]).split(/\s+/);
    const refs = [this.ofPull, this.ofCode].filter((ref) => listed.includes(ref));
    if (refs.length > 0) this.git.fetch(refs.map((ref) => `+${ref}:${ref}`));
    this.tips = new Map(refs.map((ref) => [ref, this.git.must(["rev-parse", "--verify", ref])]));
  }
}
