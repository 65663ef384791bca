// Which of a repository's versions of .cross-review.json apply to a review, and how far.

import { UserError } from "../base/errors";
import { NO_POLICY, NO_POLICY_FILE, type PathRule, POLICY_FILE, type Policy, type PolicyFile } from "../model/policy";
import type { FileDiff } from "../model/subject";
import { joinExclusions } from "../settings/exclusions";
import { parsePolicy, stricterOf } from "../settings/policy";
import { type Comparison, findCommit } from "./comparison";
import type { Repository } from "./git";
import { policyTextAfter, policyTextOnDisk, policyTextsAt } from "./policy-versions";
import { trunkOf } from "./trunk";

export interface PolicyInForce {
  /** All that the review obeys. Its `exclude` has the patterns of every version. */
  policy: Policy;
  /** What the team leaves out of reviews today. Whatever else is kept back is unread. */
  exclude: string[];
  /** What keeps a file of review rules back. The change has no say, or it could drop its own rules. */
  excludedRules: string[];
  /** Those of the base, and of the default branch as it was pushed: a rule can loosen a review too. */
  rules: PathRule[];
  /** The team's file is broken, so nobody can tell what it forbids, and only the file itself is sent. */
  isBeingMended: boolean;
}

/** A document or a text has a base, and nothing that it leads `to`. */
interface Sides extends Pick<Comparison, "base" | "baseRef" | "trunkRef" | "stack"> {
  to: Comparison["to"] | { patch: FileDiff[] } | null;
}

/** A branch's newest commit. */
interface Tip {
  name: string;
  commit: string;
}

interface Version {
  text: string | null;
  policy: PolicyFile | UserError;
}

const INDEX = ":0";
const ALL_BUT_THE_POLICY = ["*", `!/${POLICY_FILE}`];

/** A broken file is refused, unless the change mends it or `mayBeBroken`. */
export async function policyInForce(repository: Repository, sides: Sides, mayBeBroken = false): Promise<PolicyInForce> {
  const { to } = sides;
  // What a parent branch does to the file counts as the change's own doing.
  const base = sides.stack?.trunkBase ?? sides.base;
  const [{ tips, deciding }, head, onDisk] = await Promise.all([
    tipsFor(repository, sides),
    findCommit(repository, "HEAD"),
    policyTextOnDisk(repository),
  ]);
  const end = typeof to === "string" ? head : to && "commit" in to ? to.commit : null;
  const commits = [base, head, end, ...tips.map(({ commit }) => commit)].filter((commit) => commit !== null);
  const texts = await policyTextsAt(repository, [...new Set([INDEX, ...commits])]);
  const textAt = (place: string | null): string | null => texts.get(place ?? "") ?? null;

  /** A commit's broken file counts no more once the default branch has gone on from it and mended it. */
  const atCommit = async (commit: string | null, place: string): Promise<Version> => {
    const version = read(textAt(commit), place);
    const [tip] = deciding;
    if (!isBroken(version) || commit === null || tip === undefined || isBroken(read(textAt(tip.commit), place)))
      return version;
    return (await isAncestor(repository, commit, tip.commit)) ? { ...version, policy: NO_POLICY_FILE } : version;
  };
  const atBase = await atCommit(base, "at the base");
  const atTips = await Promise.all(
    tips.map(async (tip) => ({
      ...read(textAt(tip.commit), `on ${tip.name}`),
      decides: deciding.includes(tip),
      isOwn: textAt(tip.commit) !== atBase.text && (await changeBringsPolicy(repository, base, end, tip.commit)),
    })),
  );

  // From the oldest to the newest.
  const [committed, staged, saved] = [
    await atCommit(head, "at HEAD"),
    read(textAt(INDEX), "in the index"),
    read(onDisk, "in the working tree"),
  ];
  const reviewed =
    typeof to === "string"
      ? { index: staged, worktree: saved }[to]
      : to === null
        ? atBase
        : "patch" in to
          ? read(policyTextAfter(atBase.text, to.patch), "in the patch")
          : await atCommit(end, "in the change");
  const teamsTips = atTips.filter(({ isOwn }) => !isOwn);
  const teams = [atBase, ...teamsTips];
  const isNew = (version: Version): boolean => teams.every(({ text }) => text !== version.text);
  const checkedOut = [committed, staged, saved].filter(
    (version, index, all) =>
      // The same text is judged once, and a slip that has been put right since is past.
      all.findIndex(({ text }) => text === version.text) === index && !(isBroken(version) && !isBroken(saved)),
  );
  const own = [reviewed, ...checkedOut].filter(isNew).map(({ policy }) => orThrow(policy));

  const broken = teams.find(isBroken);
  if (broken && !mayBeBroken && (isBroken(reviewed) || reviewed.text === atBase.text)) orThrow(broken.policy);

  const sound = ({ policy }: Version): PolicyFile => (policy instanceof UserError ? NO_POLICY_FILE : policy);
  const exclusionsOf = (versions: Version[]): string[][] => versions.map((version) => sound(version).exclude);
  const sealed = broken ? ALL_BUT_THE_POLICY : [];
  // The author chooses the base, and an exclusion that only an old one has must not spare a file its review.
  const exclude = joined(exclusionsOf(teamsTips.length > 0 ? teamsTips : [atBase]));
  const neverSent = joined([...exclusionsOf([atBase, ...atTips]), ...own.map((policy) => policy.exclude), sealed]);
  const limits = [
    ...[atBase, ...atTips].map(sound),
    ...own.map(({ allowedVendors }) => ({ ...NO_POLICY, allowedVendors })),
  ].reduce(stricterOf, NO_POLICY);
  // "falseSecrets" loosens, so it is the default branch's alone: an older branch gains a new entry and loses a withdrawn one.
  const deciders = atTips.filter(({ decides }) => decides);
  const vouching = deciders.length === 0 || deciders.some(({ isOwn }) => isOwn) ? [atBase, ...deciders] : deciders;
  const { falseSecrets } = vouching.map<Policy>(sound).reduce(stricterOf);
  return {
    policy: { ...limits, falseSecrets, exclude: neverSent },
    exclude,
    excludedRules: joined([...exclusionsOf(teams), sealed]),
    rules: [atBase, ...deciders.slice(0, 1).filter(({ isOwn }) => !isOwn)].flatMap((version) => sound(version).rules),
    isBeingMended: broken !== undefined,
  };
}

/** The branches whose files apply. The `deciding` ones stand for the default branch. */
async function tipsFor(
  repository: Repository,
  { baseRef, trunkRef }: Sides,
): Promise<{ tips: Tip[]; deciding: Tip[] }> {
  const tipOf = async (ref: string | undefined): Promise<Tip[]> => {
    const commit = ref && (await findCommit(repository, ref));
    return commit ? [{ name: ref.replace(/^refs\/(heads|remotes)\//, ""), commit }] : [];
  };
  const trunk = trunkRef === undefined ? await trunkOf(repository) : { ref: trunkRef, branch: "" };
  const localRef = trunk?.ref.startsWith("refs/remotes/") ? `refs/heads/${trunk.branch}` : undefined;
  const [[shared], [local], named] = await Promise.all([tipOf(trunk?.ref), tipOf(localRef), tipOf(baseRef)]);
  if (shared === undefined) return { tips: named, deciding: named };
  // A local copy that only lags behind has nothing to add.
  const isAhead = local !== undefined && (await lastPolicyCommit(repository, shared.commit, local.commit)) !== null;
  const deciding = isAhead ? [shared, local] : [shared];
  return { tips: [...deciding, ...named], deciding };
}

/** Whether a tip has its file from the very commits under review, as when they were made on the default branch. */
async function changeBringsPolicy(
  repository: Repository,
  base: string | null,
  end: string | null,
  tip: string,
): Promise<boolean> {
  if (end === null || end === base) return false;
  const commit = await lastPolicyCommit(repository, base, tip);
  return commit !== null && isAncestor(repository, commit, end);
}

async function lastPolicyCommit(repository: Repository, since: string | null, tip: string): Promise<string | null> {
  if (since === tip) return null;
  return (await repository.ask(["rev-list", "-1", tip, ...(since ? [`^${since}`] : []), "--", POLICY_FILE])) || null;
}

async function isAncestor(repository: Repository, commit: string, of: string): Promise<boolean> {
  return (await repository.ask(["merge-base", "--is-ancestor", commit, of])) !== null;
}

function read(text: string | null, place: string): Version {
  try {
    return { text, policy: text === null ? NO_POLICY_FILE : parsePolicy(text, place) };
  } catch (error) {
    if (error instanceof UserError) return { text, policy: error };
    throw error;
  }
}

function isBroken({ policy }: Version): boolean {
  return policy instanceof UserError;
}

function orThrow(policy: Policy | UserError): Policy {
  if (policy instanceof UserError) throw policy;
  return policy;
}

function joined(lists: string[][]): string[] {
  return joinExclusions(...lists.filter((list) => list.length > 0));
}
