// Makes the pull request's comments say what the review does. It posts only what is missing, so it can always be repeated.
import type { Engine, Report } from "../engine";
import { type Discussion, marked, readDiscussion, type Thread } from "./discussion";
import {
  closingWords,
  inlineFinding,
  isLesser,
  REOPENED,
  reviewBody,
  type Setting,
  settingOf,
  withHeading,
} from "./finding-text";
import { type GitHub, GitHubError, type LineComment, RateLimitError } from "./github";
import { findingsOfTags, findingsOfThreads, type Tracked, tagOf, track } from "./identity";
import { placementOf } from "./placement";
import type { Run } from "./review";
import { summaryOf } from "./summary";

/** GitHub's secondary limit is 80 new pieces of content a minute. The rest go into the review's body. */
const MOST_LINE_COMMENTS = 40;

/** One step's failure does not stop the others, unless it is a rate limit. Each method returns the failures. */
export class Poster {
  private readonly failures: unknown[] = [];
  private readonly setting: Setting;

  constructor(
    private readonly github: GitHub,
    private readonly run: Run,
  ) {
    this.setting = settingOf(run.job, run.pull);
  }

  async postNotes(): Promise<unknown[]> {
    if (this.run.record.state.notes.length > 0) await this.attempt(async () => this.addNotes(await this.read()));
    return this.failures;
  }

  async postReview(engine: Engine, report: Report): Promise<unknown[]> {
    await this.attempt(async () => {
      const findings = track(engine, report);
      let discussion = await this.read();
      const posted = postedAt(discussion, findings);
      const news = findings.filter((finding) => finding.state === "open" && !isLesser(finding) && !posted.has(finding));
      if (news.length > 0) {
        await this.attempt(() => this.addReview(engine, report, news));
        discussion = await this.read();
        // GitHub often answers a long review with an error, and has taken it.
        const now = postedAt(discussion, findings);
        if (news.every((finding) => now.has(finding))) this.failures.length = 0;
      }
      await this.addNotes(discussion);
      const ofThreads = findingsOfThreads(discussion.threads, findings);
      for (const thread of discussion.threads) await this.attempt(() => this.update(thread, ofThreads.get(thread)));
      await this.attempt(() => this.summarize(report, findings, discussion));
    });
    return this.failures;
  }

  private async read(): Promise<Discussion> {
    const { names } = this.run.record.state;
    const discussion = await readDiscussion(this.github, this.run.pull, names);
    if (!names.includes(discussion.viewer)) names.push(discussion.viewer);
    return discussion;
  }

  private async attempt(step: () => Promise<unknown>): Promise<void> {
    if (this.failures.some((failure) => failure instanceof RateLimitError)) return;
    await step().catch((error: unknown) => this.failures.push(error));
  }

  private async addReview(engine: Engine, report: Report, findings: Tracked[]): Promise<void> {
    const { github, setting } = this;
    const { pull } = this.run;
    const patches = new Map((await github.files(pull.number)).map(({ filename, patch }) => [filename, patch]));
    // Those patches are of newer code, whose own run posts what is still open.
    if ((await github.pullRequest(pull.number)).head.sha !== pull.head.sha) return;

    const comments = new Map<Tracked, LineComment>();
    for (const finding of findings) {
      // The lines of a notebook's cells, or of an attachment, are not a file's.
      const isInFile =
        report.files.some(({ path, form }) => path === finding.path && form === undefined) &&
        report.evidence.every(({ id, origin }) => id !== finding.evidence || origin === "repository");
      const patch = isInFile && comments.size < MOST_LINE_COMMENTS && patches.get(finding.path);
      const placement = patch && placementOf(finding, patch, engine.suggestion(report.id, finding.id));
      if (!placement) continue;
      const body = marked("finding", [tagOf(finding)], inlineFinding(finding, placement.lines));
      comments.set(finding, { ...placement.place, body });
    }
    const post = (): Promise<void> => {
      const rest = findings.filter((finding) => !comments.has(finding));
      return github.addReview(pull, reviewBody(findings, rest, setting), [...comments.values()]);
    };
    await post().catch((error: unknown) => {
      if (!(error instanceof GitHubError && error.status === 422 && comments.size > 0)) throw error;
      // GitHub does not say which comment it has refused.
      comments.clear();
      return post();
    });
  }

  private async addNotes({ comments, threads }: Discussion): Promise<void> {
    const { github } = this;
    const { pull, record } = this.run;
    const all = [...comments, ...threads.flatMap(({ replies }) => replies)];
    const posted = new Set(all.flatMap(({ mark }) => (mark?.kind === "note" ? mark.values : [])));
    for (const { id, login, thread, text } of record.state.notes) {
      const first = threads.find((known) => known.id === thread)?.first;
      // If its thread has been deleted, it goes into the main conversation.
      const post = (): Promise<void> =>
        first
          ? github.addReply(pull.number, first.number, marked("note", [id], text))
          : github.addComment(pull.number, marked("note", [id], `@${login}\n\n${text}`));
      await this.attempt(async () => {
        if (!posted.has(id)) await post();
        record.notePosted(id);
      });
    }
  }

  /** Each turn of a finding is said once, so a thread that a person then resolves or opens stays as they left it. */
  private async update({ id, isResolved, first, replies }: Thread, finding: Tracked | undefined): Promise<void> {
    const { github, setting } = this;
    const isClosed = finding?.state !== "open";
    // A command names a finding by the id that its thread shows.
    const body = finding ? withHeading(first.body, finding) : first.body;
    if (body !== first.body) await github.editLineComment(first.number, body);

    const said = replies.findLast(({ mark }) => mark?.kind === "closed" || mark?.kind === "reopened")?.mark?.kind;
    if (isClosed === (said === "closed")) return;
    if (isClosed !== isResolved) await github.setResolved(id, isClosed);
    const words = isClosed ? marked("closed", [], closingWords(finding, setting)) : marked("reopened", [], REOPENED);
    await github.addReply(this.run.pull.number, first.number, words);
  }

  private async summarize(report: Report, findings: Tracked[], discussion: Discussion): Promise<void> {
    const { pull, record, inbox } = this.run;
    const body = summaryOf(report, findings, {
      ...this.setting,
      postedAt: postedAt(discussion, findings),
      waiting: inbox.waiting.filter(({ thread }) => !thread?.isResolved).length,
      totalUsd: Object.values(record.state.costs).reduce((sum, cost) => sum + cost, 0),
    });
    const summary = discussion.comments.find(({ mark }) => mark?.kind === "summary");
    if (summary === undefined) await this.github.addComment(pull.number, body);
    else if (summary.body.trim() !== body) await this.github.editComment(summary.number, body);
  }
}

/** The address of the comment that holds each posted finding. */
function postedAt({ threads, reviews }: Discussion, findings: Tracked[]): Map<Tracked, string> {
  const posts = [...threads.map(({ first }) => first), ...reviews];
  const urls = new Map(posts.flatMap(({ mark, url }) => mark?.values.map((tag) => [tag, url] as const) ?? []));
  const found = findingsOfTags([...urls.keys()], findings);
  return new Map([...found].map(([tag, finding]) => [finding, urls.get(tag) ?? ""]));
}
