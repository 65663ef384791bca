// Which repositories of a forge a clone's remotes stand for, and how people name a pull request.

import { UserError } from "../../base/errors";
import type { Repository } from "../git";

export interface Project {
  /** Lower case, without a port. */
  host: string;
  /** "owner/name". */
  name: string;
}

export interface Remote {
  name: string;
  /** By its address as it is written, and as url.insteadOf rewrites it. A folder has none. */
  projects: Project[];
}

export interface PullName {
  number: number;
  /** Null for a bare number. */
  project: { host: string | null; name: string } | null;
}

/** A fork's pull requests are in the repository that it was forked from. The gh command has the same order. */
const FIRST_REMOTES = ["upstream", "github", "origin"];

/** The likeliest home of pull requests comes first. */
export async function remotesOf(repository: Repository): Promise<Remote[]> {
  const [config, rewritten] = await Promise.all([
    repository.ask(["config", "--get-regexp", "^remote\\..*\\.(url|gh-resolved)$"]),
    repository.ask(["remote", "--verbose"]),
  ]);
  const rows = [
    ...(config ?? "").matchAll(/^remote\.(\S+)\.url (.+)$/gm),
    ...(rewritten ?? "").matchAll(/^(\S+)\t(.+) \(fetch\)/gm),
  ];
  const chosenWithGh = /^remote\.(\S+)\.gh-resolved base$/m.exec(config ?? "")?.[1];
  const names = [...new Set([chosenWithGh, ...FIRST_REMOTES, ...rows.map(([, name]) => name)])];
  return names.flatMap((name) => {
    const addresses = rows.flatMap(([, remote, address = ""]) => (remote === name ? address : []));
    return name && addresses.length > 0 ? { name, projects: addresses.flatMap((one) => projectAt(one) ?? []) } : [];
  });
}

function projectAt(address: string): Project | null {
  const url = URL.parse(address.includes("://") ? address : `ssh://${address.replace(/^([^/]{2,}?):\/?/, "$1/")}`);
  const name = /^\/([\w.-]+\/[\w.-]+?)(?:\.git)?\/?$/.exec(url?.pathname ?? "")?.[1];
  return url?.hostname && name && address.includes(":") ? { host: hostOf(url), name } : null;
}

/** With GitHub's own second names, and the usual ssh alias for a second account, such as github.com-work. */
function hostOf({ hostname, protocol }: URL): string {
  const host = hostname.toLowerCase();
  const isAlias = protocol === "ssh:" && /^github(?:\.com)?[-_][\w-]+$/.test(host);
  return isAlias || /^(?:www|ssh)\.github\.com$/.test(host) ? "github.com" : host;
}

/** 12, #12, team/shop#12, or the address of any of its pages. Null if it is none of these. */
export function pullNameIn(typed: string): PullName | null {
  const text = typed.trim().replace(/^<(.*)>$/, "$1");
  const [, name, number] = /^(?:([\w.-]+\/[\w.-]+)#|#)?([1-9]\d{0,8})$/.exec(text) ?? [];
  if (number) return { number: Number(number), project: name ? { host: null, name } : null };
  const url = URL.parse(text.includes("://") ? text : `https://${text}`);
  const page = /^\/([\w.-]+\/[\w.-]+)\/pull\/([1-9]\d{0,8})(?:[/.]|$)/.exec(url?.pathname ?? "");
  return url && page ? { number: Number(page[2]), project: { host: hostOf(url), name: page[1] ?? "" } } : null;
}

export function requirePullName(typed: string): PullName {
  const name = pullNameIn(typed);
  if (name) return name;
  throw new UserError("That names no pull request. Give its number, owner/name#number, or its address on GitHub.");
}
