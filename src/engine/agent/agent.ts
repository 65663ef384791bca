import { dirname } from "node:path";
import { kindOf, parentOf } from "../document/kinds";
import { UserError } from "../errors";
import { BY_HAND } from "../protocols/spec/roles";
import type { Report } from "../report/report";
import type { Review } from "../review/model";
import { acceptEdits } from "../service/accept";
import { requestOf } from "../service/again";
import type { Services } from "../service/host";
import { prepareReview } from "../service/prepare";
import { prepareSpec } from "../service/prepare-spec";
import { type Budget, evidenceText, listReviews, readBudget, showReview } from "../service/reading";
import { rootOf } from "../service/record";
import type { CommonRequest, Reply, ReviewRequest } from "../service/request";
import { prepareResume } from "../service/resume";
import type { SpecRequest } from "../service/spec-request";
import { type Ruling, settleFindings } from "../service/spec-settle";
import { siteOf } from "../subject/capture-document";
import { gitTargetOf, type Refs } from "../subject/target";
import { summaryLabel } from "../wording";
import { type Brief, briefOf } from "./brief";
import { authorOf, type Caller, isWithin, placeWithin, rootsOf } from "./caller";
import { follow, startAndFollow, type Waiting } from "./runs";

const RECENT_REVIEWS = 5;

/** `model` is what the agent says that it is. It counts only where nothing else tells. */
export type ChangeCall = Pick<ReviewRequest, "opinion" | "paths" | "spec" | "task" | "focus"> &
  Refs & { repo?: string; model?: string };
export type SpecCall = Pick<SpecRequest, "file" | "parent" | "mode" | "profile"> & { model?: string };

export interface Answer {
  /** The files have been changed: look again. */
  fixed?: boolean;
  evidence?: string;
  ask?: string;
  rebuttals?: Reply[];
  settle?: Ruling[];
  write?: boolean;
}

export interface AgentStatus {
  author: string;
  roots: string[];
  panel: string[];
  budget: Budget;
  reviews: { id: string; outcome: string; scope: string }[];
}

/**
 * All that a coding agent may do, for the length of one of its calls. It has no way to name reviewers, a ceiling or a
 * command, or to set a finding aside, and it sees only what lies within its roots.
 */
export class Agent {
  private constructor(
    private readonly services: Services,
    private readonly caller: Caller,
    private readonly roots: string[],
    private readonly waiting: Waiting,
  ) {}

  static async of(services: Services, caller: Caller, waiting: Waiting): Promise<Agent> {
    return new Agent(services, caller, await rootsOf(services, caller), waiting);
  }

  async reviewChange({ repo = ".", spec, model, opinion, paths, task, focus, ...refs }: ChangeCall): Promise<Brief> {
    const target = gitTargetOf(refs);
    const folder = placeWithin(this.roots, repo, "That repository");
    const root = placeWithin(this.roots, await rootOf(this.services, folder), "The repository's top folder");
    const specFile = spec === undefined ? undefined : placeWithin([root, ...this.roots], spec, "That spec");
    const request = { ...this.terms(folder, model), opinion, target, paths, task, focus, spec: specFile };
    return this.brief(await startAndFollow(this.services, await prepareReview(this.services, request), this.waiting));
  }

  /** The agent is the author, and settles the findings. */
  async reviewSpec({ file: named, parent: namedParent, model, mode, profile }: SpecCall): Promise<Brief> {
    const file = placeWithin(this.roots, named, "That file");
    const found = kindOf(file) === "plan" && namedParent === undefined ? parentOf(file) : null;
    const parent = namedParent
      ? placeWithin(this.roots, namedParent, "That parent")
      : found && isWithin(this.roots, found)
        ? found
        : null;
    const { root } = await siteOf(this.services.surroundings, file, dirname(file));
    if (root !== null) placeWithin(this.roots, root, "The repository's top folder");
    const request = { ...this.terms(dirname(file), model), file, parent, mode, profile, settler: BY_HAND };
    return this.brief(await startAndFollow(this.services, await prepareSpec(this.services, request), this.waiting));
  }

  /** Waits if it is running. Calls nobody. */
  async read(id: string, skip = 0): Promise<Brief> {
    return this.brief(await follow(this.services, this.load(id).id, this.waiting), skip);
  }

  /** With nothing to say, it makes the calls that the review is missing. */
  async answer(named: string, answer: Answer): Promise<Brief> {
    const review = this.load(named);
    if (review.protocol === "spec") return this.brief(await this.answerOnSpec(review, answer));
    const { fixed, evidence, ask, rebuttals = [], settle = [], write } = answer;
    if (settle.length > 0 || write)
      throw new UserError("settle and write are for the review of a spec. Fix the code, or send a rebuttal.");
    if (ask !== undefined && evidence === undefined) throw new UserError(`Give the evidence that answers ${ask}.`);
    if (fixed && (evidence !== undefined || rebuttals.length > 0))
      throw new UserError("Send fixed alone first. Evidence and rebuttals then go to the review that it starts.");
    if (fixed) return this.again(review);
    const attachments = evidence === undefined ? [] : [{ name: "the agent's evidence", bytes: Buffer.from(evidence) }];
    return this.brief(await this.resume(review.id, { ask, attachments, replies: rebuttals }));
  }

  async cancel(named: string): Promise<Brief> {
    const { id, byAgent } = this.load(named);
    if (!byAgent) throw new UserError("The user started that review, and only the user can cancel it.");
    this.services.runs.get(id)?.cancel();
    this.services.store.leases.cancel(id);
    return this.read(id);
  }

  async status(): Promise<AgentStatus> {
    const { services, roots } = this;
    const roster = await services.roster();
    const panel = this.caller.terms.peers?.split(",") ?? roster.settings.panel ?? roster.byDefault();
    const isOurs = (root: string | null): boolean => root !== null && isWithin(roots, root);
    const known = services.store.roots().filter(isOurs);
    const lists = await Promise.all(known.map((root) => listReviews(services, RECENT_REVIEWS, root)));
    const reviews = lists.flat().sort((a, b) => b.createdAt.localeCompare(a.createdAt));
    return {
      author: authorOf(services, this.caller, undefined),
      roots,
      panel,
      budget: readBudget(services),
      reviews: reviews
        .slice(0, RECENT_REVIEWS)
        .map((review) => ({ id: review.id, outcome: summaryLabel(review), scope: review.scope })),
    };
  }

  private async answerOnSpec(
    { id }: Review,
    { fixed, evidence, rebuttals = [], settle = [], write }: Answer,
  ): Promise<Report> {
    if (evidence !== undefined || rebuttals.length > 0)
      throw new UserError(
        "A spec's findings are answered in settle: accept each with edits, or reject it with a reason.",
      );
    if (fixed && settle.length > 0)
      throw new UserError("Send fixed alone first, and settle what is still waiting after it.");
    if (settle.length > 0) await settleFindings(this.services, id, settle, true);
    const isOnlyWrite = write && !fixed && settle.length === 0;
    const report = await (isOnlyWrite ? showReview(this.services, id) : this.resume(id, { takeChanges: fixed }));
    const isWritable = report.pipeline?.verified && report.pipeline.diff !== "" && report.state !== "running";
    return write && isWritable ? acceptEdits(this.services, id) : report;
  }

  private again(review: Review): Promise<Brief> {
    const request = requestOf(this.services, review.id);
    if (request === null || !("target" in request))
      throw new UserError("That review was of a patch. Call review_diff.");
    const { folder: repo, opinion, target, paths, spec, task, focus } = request;
    const refs = target.kind === "commit" ? { commit: target.ref } : { ...target, staged: target.kind === "staged" };
    return this.reviewChange({
      repo,
      opinion,
      ...refs,
      paths,
      spec,
      task,
      focus,
      model: review.terms.author ?? undefined,
    });
  }

  private async resume(id: string, request: Parameters<typeof prepareResume>[2]): Promise<Report> {
    const { maxCostUsd } = this.caller.terms;
    const prepared = await prepareResume(this.services, id, { ...request, maxCostUsd, byAgent: true });
    const hasNews = request.attachments?.length || request.replies?.length || request.takeChanges;
    if (hasNews && this.services.store.leases.isHeld(id))
      throw new UserError("The review is still running. Call get_review first.");
    return startAndFollow(this.services, prepared, this.waiting);
  }

  private terms(folder: string, model: string | undefined): CommonRequest {
    return { ...this.caller.terms, folder, author: authorOf(this.services, this.caller, model), byAgent: true };
  }

  /** A review of something outside the roots is no review at all. */
  private load(id: string): Review {
    const { store } = this.services;
    const review = store.load(store.resolveId(id));
    const { root, target } = review.subject;
    const places = [root, review.terms.spec?.file, ...(target.kind === "document" ? [target.file, target.parent] : [])];
    const known = places.filter((place) => typeof place === "string");
    if (known.length > 0 && known.every((place) => isWithin(this.roots, place))) return review;
    throw new UserError("No such review. List the reviews to find its id.");
  }

  private brief(report: Report, skip = 0): Brief {
    return briefOf(report, skip, (evidence) => evidenceText(this.services, report.id, evidence).text);
  }
}
