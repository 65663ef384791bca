// A repository's newest commits, and what they say of each other.

import { yieldToEventLoop } from "../../../base/event-loop";
import type { Repository } from "../../../subject/git";
import { type Blame, blamedIn, namesIn, pullsOf } from "./wording";

const MOST_COMMITS = 5000;
const SHORTEST_HASH = 7;
/** A longer message is a changelog or a pasted log. */
const LONGEST_MESSAGE = 8000;
const COMMITS_AT_ONCE = 100;

export interface Commit {
  hash: string;
  /** None for the first commit, and for the oldest of a shallow clone. */
  parents: string[];
  message: string;
  /** The later commits that hold it to blame, newest first. */
  blamedBy: { fix: Commit; blame: Blame }[];
  /** A later commit names it, for whatever reason. */
  isNamed: boolean;
}

/** Newest first, and no commit before its children. */
export async function readLog(repository: Repository, head: string): Promise<Commit[]> {
  const flags = ["--date-order", `--max-count=${MOST_COMMITS}`, "--encoding=UTF-8", "--format=%P%n%B%x00"];
  const commits = (await repository.fields(["rev-list", ...flags, head, "--"])).map((record): Commit => {
    const [, hash = "", parents = "", message = ""] = /^\s*commit (\w+)\n([^\n]*)\n(.*)$/s.exec(record) ?? [];
    return {
      ...{ hash, parents: parents.split(" ").filter(Boolean), message: message.slice(0, LONGEST_MESSAGE) },
      ...{ blamedBy: [], isNamed: false },
    };
  });

  // A fork counts its pull requests anew, so a number can have several commits.
  const earlier = new Map<string, Commit[]>();
  const named = (name: string): Commit[] =>
    /^[#!]/.test(name)
      ? (earlier.get(name) ?? [])
      : (earlier.get(name.slice(0, SHORTEST_HASH)) ?? []).filter(({ hash }) => hash.startsWith(name));
  for (const [index, commit] of commits.toReversed().entries()) {
    if (index % COMMITS_AT_ONCE === 0) await yieldToEventLoop();
    const own = pullsOf(commit.message);
    const others = namesIn(commit.message).filter((name) => !own.includes(name));
    for (const other of others.flatMap(named)) other.isNamed = true;
    for (const { name, blame } of others.length > 0 && commit.parents.length === 1 ? blamedIn(commit.message) : [])
      for (const cause of own.includes(name) ? [] : named(name)) cause.blamedBy.unshift({ fix: commit, blame });
    for (const key of [commit.hash.slice(0, SHORTEST_HASH), ...own])
      earlier.set(key, [...(earlier.get(key) ?? []), commit]);
  }
  return commits;
}
