import { dirname } from "node:path";
import { kindOf, parentOf } from "../document/kinds";
import { messageOf, UserError } from "../errors";
import type { ApiPeerId } from "../peers/catalog";
import type { Report } from "../report/report";
import type { Review } from "../review/model";
import { acceptEdits } from "../service/accept";
import { requestOf } from "../service/again";
import type { Services } from "../service/host";
import { prepareReview } from "../service/prepare";
import { prepareSpec } from "../service/prepare-spec";
import type { PreparedReview } from "../service/prepared";
import { evidenceText, showReview } from "../service/reading";
import { rootOf } from "../service/record";
import type { CommonRequest, Reply, ResumeRequest, ReviewRequest } from "../service/request";
import { prepareResume } from "../service/resume";
import type { SpecRequest } from "../service/spec-request";
import { type Ruling, settleFindings } from "../service/spec-settle";
import { documentThread, reviewsEnding } from "../service/thread";
import { realFile, siteOf } from "../subject/capture-document";
import { gitTargetOf, type Refs } from "../subject/target";
import { ASK_THE_USER, type Brief, briefOf } from "./brief";
import { type Caller, isWithin, knownAuthor, peerOfModel, placeWithin, rootsOf } from "./caller";
import { ceilingOf } from "./limits";
import { follow, type Patience, startAndFollow, type Waiting } from "./runs";
import { type AgentStatus, isVisible, statusOf } from "./status";

/** `model` is what the agent says that it is. It counts only where nothing else tells. */
export type ChangeCall = Pick<ReviewRequest, "opinion" | "paths" | "spec" | "task" | "focus"> &
  Refs & { repo?: string; model?: string };
type Change = Pick<ReviewRequest, "folder" | "target" | "opinion" | "paths" | "spec" | "task" | "focus">;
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

/**
 * All that a coding agent may do, for the length of one of its calls. It has no way to name reviewers, a ceiling or a
 * command, or to set a finding aside, and it sees only what lies within its roots.
 */
export class Agent {
  private constructor(
    private readonly services: Services,
    private readonly caller: Caller,
    private readonly roots: string[],
    private readonly waiting: Patience,
  ) {}

  static async of(services: Services, caller: Caller, waiting: Waiting): Promise<Agent> {
    const deadline = waiting.since + (caller.waitMs ?? services.settingsWith().agentWaitMs);
    return new Agent(services, caller, await rootsOf(services, caller), { ...waiting, deadline });
  }

  async reviewChange({ repo = ".", model, opinion, paths, spec, task, focus, ...refs }: ChangeCall): Promise<Brief> {
    const change = { folder: repo, target: gitTargetOf(refs), opinion, paths, spec, task, focus };
    return this.startChange(change, peerOfModel(model));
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
    const last = reviewsEnding(this.services, documentThread(realFile(file))).at(-1);
    // Under another name it would get other auditors, its own vendor among them.
    const declared = (last?.decision?.verdict === "approved" ? null : last?.terms.author) ?? peerOfModel(model);
    const request = { ...this.terms(dirname(file), declared), file, parent, mode, profile };
    return this.brief(await this.run(() => prepareSpec(this.services, request)));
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
    return this.brief(await this.resume(review, { ask, attachments, replies: rebuttals }));
  }

  async cancel(named: string): Promise<Brief> {
    const { id, byAgent } = this.load(named);
    if (!byAgent) throw new UserError("The user started that review, and only the user can cancel it.");
    this.services.runs.get(id)?.cancel();
    this.services.store.leases.cancel(id);
    return this.read(id);
  }

  status(): Promise<AgentStatus> {
    return statusOf(this.services, this.caller, this.roots);
  }

  private async startChange(change: Change, declared: ApiPeerId | null): Promise<Brief> {
    const { target, opinion, paths, task, focus } = change;
    const folder = placeWithin(this.roots, change.folder, "That repository");
    const root = placeWithin(this.roots, await rootOf(this.services, folder), "The repository's top folder");
    const spec = change.spec === undefined ? undefined : placeWithin([root, ...this.roots], change.spec, "That spec");
    const request = { ...this.terms(folder, declared), opinion, target, paths, task, focus, spec };
    return this.brief(await this.run(() => prepareReview(this.services, request)));
  }

  private async answerOnSpec(
    review: Review,
    { fixed, evidence, rebuttals = [], settle = [], write }: Answer,
  ): Promise<Report> {
    const { id } = review;
    if (evidence !== undefined || rebuttals.length > 0)
      throw new UserError(
        "A spec's findings are answered in settle: accept each with edits, or reject it with a reason.",
      );
    if (fixed && settle.length > 0)
      throw new UserError("Send fixed alone first, and settle what is still waiting after it.");
    if (settle.length > 0) await settleFindings(this.services, id, settle, true);
    const isOnlyWrite = write && !fixed && settle.length === 0;
    const report = await (isOnlyWrite ? showReview(this.services, id) : this.resume(review, { takeChanges: fixed }));
    const isWritable = report.pipeline?.verified && report.pipeline.diff !== "" && report.state !== "running";
    return write && isWritable ? acceptEdits(this.services, id) : report;
  }

  private again({ id, terms: { author }, byAgent }: Review): Promise<Brief> {
    const request = requestOf(this.services, id);
    if (request === null || !("target" in request))
      throw new UserError("That review was of a patch. Call review_diff.");
    if (!byAgent && author === null && knownAuthor(this.services, this.caller) === null)
      throw new UserError("The user started that review. Call review_diff, and name your model: its findings follow.");
    return this.startChange(request, author);
  }

  private async resume(review: Review, request: ResumeRequest): Promise<Report> {
    const { services } = this;
    const hasNews = request.attachments?.length || request.replies?.length || request.takeChanges;
    if (hasNews && services.store.leases.isHeld(review.id))
      throw new UserError("The review is still running. Call get_review first.");
    const maxCostUsd = ceilingOf(services, this.caller);
    return this.run(async () => {
      try {
        return await prepareResume(services, review.id, { ...request, maxCostUsd, byAgent: true });
      } catch (error) {
        if (messageOf(error).endsWith(ASK_THE_USER)) services.tellPerson({ kind: "dispute", review: review.id });
        throw error;
      }
    });
  }

  private run(prepare: () => Promise<PreparedReview>): Promise<Report> {
    return startAndFollow(this.services, prepare, this.waiting);
  }

  private terms(folder: string, declared: ApiPeerId | null): CommonRequest {
    const { services, caller } = this;
    const { peers, maxRounds } = caller.terms;
    const author = knownAuthor(services, caller) ?? declared ?? "none";
    return { folder, author, peers, maxRounds, maxCostUsd: ceilingOf(services, caller), byAgent: true };
  }

  /** A review of something outside the roots is no review at all. */
  private load(id: string): Review {
    const { store } = this.services;
    try {
      const review = store.load(store.resolveId(id));
      if (isVisible(this.roots, review)) return review;
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
    }
    throw new UserError("No such review. Call status for the ids of recent ones.");
  }

  private brief(report: Report, skip = 0): Brief {
    return briefOf(report, skip, (evidence) => evidenceText(this.services, report.id, evidence).text);
  }
}
