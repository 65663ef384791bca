// A pull request as git objects. Nothing of it is ever checked out or run.

import { UserError } from "../../base/errors";
import { type GitProgram, openRepository, type Repository } from "../git";

const DEPTHS = [50, 500, 5000];

export interface Sides {
  remote: string;
  refspecs: string[];
  /** The local refs that the two sides are fetched to. */
  base: string;
  head: string;
}

/** Fetches both sides, deep enough to hold their merge base. Returns the head's commit. */
export async function fetchSides(git: GitProgram, folder: string, sides: Sides): Promise<string> {
  const { remote, refspecs, base, head } = sides;
  const repository = await openRepository(git, folder);
  const lines = (...args: string[]): Promise<string[]> => linesOf(repository, args);
  const isShallow = async (): Promise<boolean> => (await lines("rev-parse", "--is-shallow-repository"))[0] === "true";
  const mergeBases = async (): Promise<number> =>
    (await repository.ask(["merge-base", "--all", base, head]))?.split("\n").length ?? 0;
  const deepen = async (): Promise<void> => {
    // --depth could cut off history that the clone has.
    const hasHistory = (await lines("rev-list", "--all", "--min-parents=1", "-1")).length > 0;
    for (const depth of DEPTHS) {
      await repository.fetch(remote, refspecs, [`${hasHistory ? "--deepen" : "--depth"}=${depth}`]);
      // Where history is cut off before the sides meet, git finds an older ancestor, and a revert would not show.
      const cutOff = await lines("rev-list", "--max-parents=0", `${base}...${head}`);
      if (((await mergeBases()) === 1 && cutOff.length === 0) || !(await isShallow())) return;
    }
    await repository.fetch(remote, refspecs, ["--unshallow"]);
  };
  await (repository.shallow ? deepen() : repository.fetch(remote, refspecs, []));
  if ((await mergeBases()) !== 1)
    throw new UserError(
      "There is no single merge base, so no diff shows what a merge would do. Merge the base branch into the pull request, or rebase it.",
    );
  return (await lines("rev-parse", head))[0] ?? "";
}

async function linesOf(repository: Repository, args: string[]): Promise<string[]> {
  return (await repository.bytes(args)).toString().split("\n").filter(Boolean);
}

/**
 * Git that answers this server's demand for a password with the token. It is in no argument, and the user's own
 * helpers are left out, since git would have them store it.
 */
export function withToken(git: GitProgram, origin: string, token: string): GitProgram {
  const helper = '!answer() { echo username=x-access-token; echo "password=$CROSS_REVIEW_GIT_TOKEN"; }; answer';
  const settings = ["", helper].map((value): [string, string] => [`credential.${origin}.helper`, value]);
  return { ...git, settings, env: { ...git.env, CROSS_REVIEW_GIT_TOKEN: token } };
}
