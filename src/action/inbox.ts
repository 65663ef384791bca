// The comments that no run has acted on yet, sorted by whether their writers may ask what they do.
import { inline, type Report } from "../engine";
import { COMMANDS, type Wish, wishesIn } from "./commands";
import type { Comment, Discussion, Thread } from "./discussion";
import { DEPENDABOT, type GitHub, isFork, type PullRequest } from "./github";
import { findingsOfThreads, type Tracked } from "./identity";
import type { Job } from "./job";
import type { PullRecord } from "./record";

interface Asking<Wanted> {
  comment: Comment;
  login: string;
  /** The login with its standing, for the reviewers and the record. */
  writer: string;
  thread: Thread | null;
  wish: Wanted;
  /** A maintainer who is not the pull request's author. */
  isIndependent: boolean;
}

export type Request<Kind = Wish["kind"]> = Asking<Extract<Wish, { kind: Kind }>>;
export type Command = Request<"review" | "dismiss" | "reopen" | "waive" | "excuse">;
export type Message = Request<"reply" | "answer">;

const isMessage = (request: Request): request is Message => ["reply", "answer"].includes(request.wish.kind);

export class Inbox {
  /** Of maintainers, oldest first. */
  readonly commands: Command[] = [];
  /** For the reviewers, oldest first. */
  readonly messages: Message[] = [];
  /** Messages that no maintainer has let through. */
  readonly waiting: Message[] = [];
  /** Why each comment was refused in this run, by its id. */
  readonly refusals = new Map<string, string>();

  private constructor(
    private readonly record: PullRecord,
    private readonly threads: Thread[],
  ) {}

  static async of(
    job: Job,
    github: GitHub,
    pull: PullRequest,
    { comments, threads }: Discussion,
    record: PullRecord,
  ): Promise<Inbox> {
    const inbox = new Inbox(record, threads);
    const all = [
      ...comments.map((comment) => ({ comment, thread: null })),
      ...threads.flatMap((thread) => thread.replies.map((comment) => ({ comment, thread }))),
    ].sort((a, b) => a.comment.writtenAt - b.comment.writtenAt);

    // Each of a comment's commands is heard and answered by itself.
    const wishes = all.flatMap(({ comment, thread }) =>
      wishesIn(comment.body, thread?.openedBy ?? null).map((wish, index) => ({
        ...{ thread, wish },
        comment: index === 0 ? comment : { ...comment, id: `${comment.id}/${index}` },
      })),
    );

    for (const { comment, thread, wish } of wishes) {
      const { id, login, isAltered, isHidden } = comment;
      if (login === null || isAltered || isHidden || record.state.heard.includes(id)) continue;
      const [mayWrite, isAuthor] = [
        await github.mayWrite(login),
        login.toLowerCase() === pull.user.login.toLowerCase(),
      ];
      const writer = `${login} (${isAuthor ? "author" : mayWrite ? "maintainer" : "outsider"})`;
      const request: Request = { comment, login, writer, thread, wish, isIndependent: mayWrite && !isAuthor };
      if (isMessage(request)) {
        inbox[mayWrite || (isAuthor && job.isOn("REVIEW_FORKS")) ? "messages" : "waiting"].push(request);
      } else if (!mayWrite) {
        // It gets no answer, or anyone could make the gate write.
        inbox.refusals.set(id, `Only a maintainer can command the review, and ${login} is none.`);
      } else {
        const why = whyNot(job, request) ?? (await whyUnseen(job, github, pull, record, request));
        if (why === null) inbox.admit(request as Command);
        else inbox.refuse(request, why);
      }
    }
    return inbox;
  }

  settle({ comment }: Request): void {
    if (!this.record.state.heard.includes(comment.id)) this.record.state.heard.push(comment.id);
  }

  /** Refusals with one `id` are said once. */
  refuse(request: Request, why: string, id = request.comment.id): void {
    this.refusals.set(request.comment.id, why);
    this.answer(request, withCommandsAsCode(why), id);
  }

  answer(request: Request, text: string, id = request.comment.id): void {
    this.settle(request);
    this.record.addNote({ id, login: request.login, thread: request.thread?.id ?? null, text });
  }

  /** The finding that a request names, or else that of its thread. */
  findingOf({ wish, thread }: Request<"dismiss" | "reopen" | "reply">, findings: Tracked[]): Tracked | undefined {
    if (wish.finding !== null) return findings.find(({ id }) => id === wish.finding?.toUpperCase());
    return findingsOfThreads(this.threads, findings).get(thread as Thread);
  }

  private admit(command: Command): void {
    this.commands.push(command);
    if (command.wish.kind !== "review") return;
    const { comment, thread } = command;
    const seen = this.waiting.filter(
      (message) => message.comment.shownAt < comment.writtenAt && (thread === null || thread === message.thread),
    );
    for (const message of seen) this.messages.push(...this.waiting.splice(this.waiting.indexOf(message), 1));
  }
}

/** An id in a comment means what it meant in the review that its writer read. */
export function whyOutdated({ comment }: Request, { createdAt }: Report): string | null {
  return Date.parse(createdAt) <= comment.writtenAt
    ? null
    : "The pull request was reviewed again after that comment. Read the new review, and comment again.";
}

function whyNot(job: Job, { comment, wish, isIndependent }: Request): string | null {
  if (comment.isEdited) return "A command that has been edited is not heard. Give it in a new comment.";
  if (wish.kind === "unknown") return COMMANDS;
  // A coding agent often acts under the author's name.
  if (wish.kind !== "review" && wish.kind !== "reopen" && !isIndependent && !job.isOn("AUTHOR_MAY_OVERRIDE"))
    return "A pull request's author cannot overrule its review. Ask another maintainer.";
  if (wish.kind === "dismiss" && wish.reason === "")
    return "A dismissal needs a reason. It stays on record beside the verdict.";
  return null;
}

/** New code can come between a maintainer's comment and its job. */
async function whyUnseen(
  job: Job,
  github: GitHub,
  pull: PullRequest,
  record: PullRecord,
  { comment, wish }: Request,
): Promise<string | null> {
  const { sha } = pull.head;
  const named = wish.kind === "review" ? wish.commit : null;
  const step = `Look at its newest commit, and comment /cross-review ${sha} to have that reviewed.`;
  if (named !== null && !sha.startsWith(named)) return `The pull request is not at ${named}. ${step}`;
  const needsLeave = isFork(pull) ? !job.isOn("REVIEW_FORKS") : pull.user.login === DEPENDABOT;
  // A commit can be made to match a short name.
  if (named === sha || !needsLeave || record.covers(pull)) return null;
  return (await github.pushedAt(pull)) < comment.writtenAt ? null : `There has been a push since that comment. ${step}`;
}

/** A refusal can hold what its comment said, and so stays text. A command in it must be fit to copy. */
function withCommandsAsCode(sentence: string): string {
  const parts = sentence.split(/\s(\/cross-review [0-9a-f]{40,})\s/);
  return parts.map((part, index) => (index % 2 === 1 ? `\`${part}\`` : inline(part))).join(" ");
}
