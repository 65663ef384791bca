// Which branch is the default one. Git has no single record of that, so the evidence is taken in order of its weight.
import { existsSync } from "node:fs";
import { resolve } from "node:path";
import type { Repository } from "./git";
import { currentBranch } from "./under-way";

export interface Trunk {
  /** The full ref. */
  ref: string;
  /** Its short name, without the remote. */
  branch: string;
}

export interface Branch extends Trunk {
  remote: string | null;
  /** Whether its remote's HEAD points at it. */
  isRemoteHead: boolean;
}

const USUAL_NAMES = [["main", "master"], ["trunk"], ["develop"], ["development"], ["devel"], ["dev"], ["mainline"]];

/** A repository is opened anew for each question, and several parts of one question ask. */
const answers = new WeakMap<Repository, Promise<Trunk | null>>();

export function trunkOf(repository: Repository): Promise<Trunk | null> {
  const answer = answers.get(repository) ?? findTrunk(repository);
  answers.set(repository, answer);
  return answer;
}

async function findTrunk(repository: Repository): Promise<Trunk | null> {
  const [branches, own, configured] = await Promise.all([
    listBranches(repository),
    currentBranch(repository),
    repository.ask(["config", "--get", "init.defaultBranch"]),
  ]);
  const usual = configured === null ? USUAL_NAMES : [[configured], ...USUAL_NAMES];
  const byName = usual.flatMap((names) => branches.filter(({ branch }) => names.includes(branch)))[0];
  const remoteHead = branches.find(({ isRemoteHead }) => isRemoteHead);

  let found = byName;
  if (remoteHead !== undefined) {
    const isUsual = usual.flat().includes(remoteHead.branch);
    // A clone's origin/HEAD is whatever its source had checked out, which may be the very branch under review.
    if (isUsual || (own !== null && own !== remoteHead.branch)) found = remoteHead;
    else if (!(await isCheckout(repository, remoteHead.remote)))
      found = own === null ? remoteHead : (byName ?? remoteHead);
  }
  found ??= await onlyBranch(repository, branches);
  return found ? { ref: found.ref, branch: found.branch } : null;
}

/** Those of origin first, then those of other remotes, then the local ones. */
export async function listBranches(repository: Repository): Promise<Branch[]> {
  const format = "--format=%(refname) %(symref)";
  const output = await repository.bytes(["for-each-ref", format, "refs/remotes", "refs/heads"]);
  const rows = output
    .toString()
    .split("\n")
    .map((row) => row.split(" "));
  const heads = new Set(rows.flatMap(([ref, pointsTo]) => (ref?.endsWith("/HEAD") ? [pointsTo] : [])));
  const rank = ({ remote }: Branch): number => (remote === "origin" ? 0 : remote === null ? 2 : 1);
  return rows
    .flatMap(([ref = "", pointsTo]) => {
      const [, remote = null, branch] = /^refs\/(?:heads|remotes\/([^/]+))\/(.+)$/.exec(ref) ?? [];
      return branch === undefined || pointsTo ? [] : [{ ref, branch, remote, isRemoteHead: heads.has(ref) }];
    })
    .sort((a, b) => rank(a) - rank(b));
}

async function isCheckout(repository: Repository, remote: string | null): Promise<boolean> {
  const url = await repository.ask(["config", "--get", `remote.${remote}.url`]);
  return url !== null && existsSync(resolve(repository.root, url.replace(/^file:\/\/|[\\/]\.git\/?$/g, ""), ".git"));
}

/** A repository's one branch is its trunk, unless the clone was told to fetch no other. */
async function onlyBranch(repository: Repository, branches: Branch[]): Promise<Branch | undefined> {
  const [first] = branches;
  if (first === undefined || branches.some(({ branch }) => branch !== first.branch)) return undefined;
  if (first.remote === null) return first;
  const fetched = await repository.ask(["config", "--get-all", `remote.${first.remote}.fetch`]);
  return fetched === null || fetched.includes("*") ? first : undefined;
}
