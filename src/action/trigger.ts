// What a workflow's event asks for, and whether its sender may.
import { type Override, UserError } from "../engine";
import type { GitHub, PullRequest } from "./github";

const COMMAND = /^\/cross-review(?:[ \t]+(dismiss|waive|excuse)[ \t]+(\S+)(?:\s+([\s\S]*))?)?$/i;

export interface GitHubEvent {
  action?: string;
  pull_request?: { number: number };
  issue?: { number: number; pull_request?: object };
  comment?: { body: string; html_url: string; created_at: string; user: { login: string; type: string } };
}

/** A maintainer's comment. */
export interface Command {
  by: string;
  at: string;
  override: Override | null;
}

export interface Trigger {
  pull: PullRequest;
  command: Command | null;
}

/** An ask's id, or a file's path. A path may hold spaces, so it is the rest of the line, or stands in backticks. */
function waived(body: string): string {
  const [, named = ""] = /waive[ \t]+(.*)/i.exec(body) ?? [];
  return (/^`([^`]+)`/.exec(named) ?? /^(A\d+)\s/i.exec(named))?.[1] ?? named.trim();
}

/** Null if the event is none of ours. The pull request's own text and commits are never read for a command. */
export async function triggerOf(
  { action, pull_request, issue, comment }: GitHubEvent,
  github: GitHub,
  authorMayOverride: boolean,
): Promise<Trigger | null> {
  if (pull_request && !comment) return { pull: await github.pullRequest(pull_request.number), command: null };
  const body = comment?.body.trim() ?? "";
  // Others can edit a comment, and it keeps its writer's name.
  if (action !== "created" || !issue?.pull_request || !comment || !/^\/cross-review(\s|$)/i.test(body)) return null;
  const { login, type } = comment.user;
  if (type !== "User" || !(await github.mayWrite(login)))
    throw new UserError(`Only a maintainer can command the review, and ${login} is none.`);
  const [known, verb, target = "", reason = ""] = COMMAND.exec(body) ?? [];
  if (known === undefined)
    throw new UserError(
      "The commands are /cross-review, and /cross-review dismiss F1 REASON, waive A1, waive PATH or excuse REVIEWER.",
    );
  const pull = await github.pullRequest(issue.number);
  const given = { by: login, at: comment.created_at };
  if (verb === undefined) return { pull, command: { ...given, override: null } };
  // A coding agent often acts under the author's name.
  if (login.toLowerCase() === pull.user.login.toLowerCase() && !authorMayOverride)
    throw new UserError("A pull request's author cannot overrule its review. Ask another maintainer.");
  if (/^dismiss$/i.test(verb) && reason.trim() === "")
    throw new UserError("A dismissal needs a reason. It stays on record beside the verdict.");
  const override: Override = /^dismiss$/i.test(verb)
    ? { kind: "dismiss", finding: target, reason: `${reason.trim()} (by ${login}, ${comment.html_url})` }
    : /^waive$/i.test(verb)
      ? { kind: "waive", ask: waived(body) }
      : { kind: "excuse", peer: target };
  return { pull, command: { ...given, override } };
}
