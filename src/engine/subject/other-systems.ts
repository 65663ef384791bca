// A checkout of another version control system that lies inside git's. Git there answers for the outer one.
import { existsSync } from "node:fs";
import { join, posix } from "node:path";
import { UserError } from "../base/errors";
import type { Repository } from "./git";

const SYSTEMS = [
  [".jj", "Jujutsu"],
  [".sl", "Sapling"],
  [".hg", "Mercurial"],
  [".svn", "Subversion"],
  [".bzr", "Bazaar"],
  [".pijul", "Pijul"],
  ["_darcs", "Darcs"],
  [".fslckout", "Fossil"],
  ["_FOSSIL_", "Fossil"],
] as const;

/** A colocated checkout shares git's root, or has its files in git too, and passes. */
export async function requireGitsOwn(repository: Repository): Promise<void> {
  const { root, prefix } = repository;
  for (let folder = posix.join(prefix, "."); folder !== "."; folder = posix.dirname(folder)) {
    const [, system] = SYSTEMS.find(([trace]) => existsSync(join(root, folder, trace))) ?? [];
    if (system === undefined) continue;
    if ((await repository.fields(["ls-files", "-z", "--", `:(literal)${folder}`])).length > 0) continue;
    throw new UserError(
      `${join(root, folder)} is a ${system} workspace, and git sees only the checkout around it, ${root}. Review ${system}'s own diff with --patch, or name the outer checkout with --repo.`,
    );
  }
}
