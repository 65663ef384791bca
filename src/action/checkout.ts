// The pull request as git objects, and the ref that carries its review. Nothing of it is ever checked out or run.
import { spawnSync } from "node:child_process";
import { UserError } from "../engine";
import type { PullRequest } from "./github";

const DEPTHS = [50, 500, 5000];
const BUNDLE = "review.json";
const NO_SUCH_REF = 2;

export class Checkout {
  /** The commit that holds the review that was read, so that only its successor can take its place. */
  private carried: string | null = null;

  constructor(
    private readonly folder: string,
    private readonly env: NodeJS.ProcessEnv,
    private readonly pull: PullRequest,
  ) {}

  /** Fetches both sides, deep enough to hold their merge base. The head's name is what findings follow. */
  fetch(): { base: string; head: string } {
    const {
      number,
      base: { ref },
      head: { sha },
    } = this.pull;
    const [base, head] = [`refs/remotes/origin/${ref}`, `refs/remotes/pull/pull-request-${number}`];
    const fetch = (...flags: string[]): unknown =>
      this.git([
        "fetch",
        "--quiet",
        "--no-tags",
        "--no-recurse-submodules",
        ...flags,
        "origin",
        `+refs/heads/${ref}:${base}`,
        `+refs/pull/${number}/head:${head}`,
      ]);
    const isShallow = (): boolean => this.git(["rev-parse", "--is-shallow-repository"]) === "true";
    const isDeepEnough = (depth: number): boolean => {
      fetch(`--depth=${depth}`);
      return this.run(["merge-base", base, head]).status === 0;
    };
    if (!isShallow()) fetch();
    else if (!DEPTHS.some(isDeepEnough) && isShallow()) fetch("--unshallow");
    if (this.git(["rev-parse", head]) !== sha)
      throw new UserError("The pull request has just changed. The run for its new commit decides.");
    return { base: `origin/${ref}`, head: `pull/pull-request-${number}` };
  }

  /** Null only if the remote says that there is none: a fetch that fails must not shake off an objection. */
  readReview(): Buffer | null {
    if (this.run(["ls-remote", "--exit-code", "origin", this.ref]).status === NO_SUCH_REF) return null;
    this.git(["fetch", "--quiet", "--no-tags", "origin", `+${this.ref}:${this.ref}`]);
    this.carried = this.git(["rev-parse", this.ref]);
    return Buffer.from(this.git(["cat-file", "blob", `${this.carried}:${BUNDLE}`]));
  }

  /** Each is a commit on top of the last, so the ref's history is the record, and two runs cannot overwrite each other. */
  keepReview(bundle: string, message: string): void {
    const blob = this.git(["hash-object", "-w", "--stdin"], bundle);
    const tree = this.git(["mktree"], `100644 blob ${blob}\t${BUNDLE}\n`);
    if (this.carried && tree === this.git(["rev-parse", `${this.carried}^{tree}`])) return;
    const identity = ["-c", "user.name=Cross Review", "-c", "user.email=cross-review@users.noreply.github.com"];
    const commit = this.git([...identity, "commit-tree", tree, ...(this.carried ? ["-p", this.carried] : [])], message);
    this.git(["push", "--quiet", "--no-verify", "origin", `${commit}:${this.ref}`]);
    this.carried = commit;
  }

  private get ref(): string {
    return `refs/cross-review/pull/${this.pull.number}`;
  }

  private run(args: string[], input?: string) {
    const env = Object.fromEntries(Object.entries(this.env).filter(([name]) => !/_API_KEY$|^INPUT_/i.test(name)));
    return spawnSync("git", args, { cwd: this.folder, env, input, encoding: "utf8", maxBuffer: 2 ** 29 });
  }

  private git(args: string[], input?: string): string {
    const { status, stdout, stderr, error } = this.run(args, input);
    if (status === 0) return stdout.trim();
    throw new UserError(
      `git ${args.find((word) => /^[a-z-]+$/.test(word) && !word.startsWith("-"))} failed: ${error?.message ?? stderr.trim().split("\n")[0]}. The job needs actions/checkout, and the permission contents: write.`,
    );
  }
}
