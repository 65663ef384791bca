// A ref for each pull request whose review still objects, so that the same code finds the objection in any other.
import type { Report } from "../engine";
import type { Git } from "./git";
import { bundleAt } from "./kept-reviews";

const FOLDER = "refs/cross-review/objection/";
/** These are taken up whatever their files, since code may have moved to another. */
const NEWEST = 20;

/** False for a damaged file. */
function sharesFile(bundle: Buffer, paths: ReadonlySet<string | null>): boolean {
  try {
    const manifest: { path: string; oldPath: string | null }[] = JSON.parse(String(bundle)).events[0].snapshot.manifest;
    return manifest.some(({ path, oldPath }) => paths.has(path) || paths.has(oldPath));
  } catch {
    return false;
  }
}

export class Objections {
  private readonly own: string;
  private readonly refs: Set<string>;

  constructor(
    private readonly git: Git,
    pull: number,
  ) {
    this.own = FOLDER + pull;
    this.refs = new Set(
      git.must(["ls-remote", "origin", `${FOLDER}*`]).match(new RegExp(`(?<=\t)${FOLDER}\\d+$`, "gm")),
    );
  }

  /** Those of the newest other pull requests, and of any that changes one of `paths`. Newest first. */
  *ofOthers(paths: ReadonlySet<string>): Generator<{ ref: string; bundle: Buffer }> {
    const numberOf = (ref: string): number => Number(ref.slice(FOLDER.length));
    const refs = [...this.refs].filter((ref) => ref !== this.own).sort((a, b) => numberOf(b) - numberOf(a));
    if (refs.length > 0) this.git.fetch([`+${FOLDER}*:${FOLDER}*`]);
    for (const [index, ref] of refs.entries()) {
      const bundle = bundleAt(this.git, ref);
      if (index < NEWEST || sharesFile(bundle, paths)) yield { ref, bundle };
    }
  }

  /** `tree` holds this pull request's review. The commit has no parent, so that other runs fetch no history. */
  note({ id, findings }: Report, tree: string): void {
    const { git, own, refs } = this;
    const objects = findings.some(({ state, blocking }) => state === "open" && blocking);
    if (!objects && !refs.has(own)) return;
    const commit = objects ? git.must(["commit-tree", tree], `Objection of review ${id}`) : "";
    git.must(["push", "--quiet", "--no-verify", "--force", "origin", `${commit}:${own}`]);
    if (objects) refs.add(own);
    else refs.delete(own);
  }
}
