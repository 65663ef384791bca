import { dirname } from "node:path";
import { NeedsPerson, UserError } from "../../base/errors";
import type { ApiPeerId } from "../../model/catalog";
import type { Review } from "../../model/review";
import { protocolOf } from "../../protocols";
import type { Ruling } from "../../protocols/shared/protocol";
import type { ChangeRequest, CommonRequest, Reply, ResumeRequest } from "../../protocols/shared/request";
import { documentThread } from "../../protocols/shared/threads";
import type { SpecRequest } from "../../protocols/spec/request";
import type { Report } from "../../report/json";
import { editsOf } from "../../report/labels";
import { realFile, siteOf } from "../../subject/capture-document";
import { kindOf, parentOf } from "../../subject/document/kinds";
import { gitTargetOf, type Refs } from "../../subject/target";
import { rootOf } from "../history/record";
import type { Services } from "../host";
import { acceptEdits } from "../reviews/accept";
import { cancelReview } from "../reviews/cancel";
import { settleFindings } from "../reviews/override";
import { prepare, prepareResume, requestOf } from "../reviews/prepare";
import type { PreparedReview } from "../reviews/prepared";
import { evidenceText, showReview } from "../reviews/reading";
import { sourcesOf } from "../sources";
import { type Brief, briefOf } from "./brief";
import { type Caller, isWithin, knownAuthor, peerOfModel, placeWithin, rootsOf } from "./caller";
import { ceilingOf, UNASKED_DAY_SHARE } from "./limits";
import { follow, type Patience, startAndFollow, type Waiting } from "./runs";
import { type AgentStatus, isVisible, statusOf } from "./status";

/** `model` is what the agent says that it is. It counts only where nothing else tells. */
export type ChangeCall = Pick<ChangeRequest, "protocol" | "paths" | "spec" | "task" | "focus"> &
  Refs & { repo?: string; model?: string };
type Change = Pick<ChangeRequest, "folder" | "target" | "protocol" | "paths" | "spec" | "task" | "focus">;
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

  async reviewChange({ repo = ".", model, protocol, paths, spec, task, focus, ...refs }: ChangeCall): Promise<Brief> {
    const change = { folder: repo, target: gitTargetOf(refs), protocol, paths, spec, task, focus };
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
    const { root } = await siteOf(this.services.environment, file, dirname(file));
    if (root !== null) placeWithin(this.roots, root, "The repository's top folder");
    const last = sourcesOf(this.services)
      .history.endsOf(documentThread(realFile(file)))
      .at(-1);
    // Under another name it would get other auditors, its own vendor among them.
    const declared = (last?.decision?.verdict === "approved" ? null : last?.terms.author) ?? peerOfModel(model);
    const request: SpecRequest = {
      ...this.terms(dirname(file), declared),
      protocol: "spec",
      file,
      parent,
      mode,
      profile,
    };
    return this.brief(await this.run(() => prepare(this.services, request)));
  }

  /** Waits if it is running. Calls nobody. */
  async read(id: string, skip = 0): Promise<Brief> {
    return this.brief(await follow(this.services, this.load(id).id, this.waiting), skip);
  }

  /** With nothing to say, it makes the calls that the review is missing. */
  async answer(named: string, answer: Answer): Promise<Brief> {
    const review = this.load(named);
    if (protocolOf(review).settle) return this.brief(await this.answerOnSpec(review, answer));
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
    cancelReview(this.services, id);
    return this.read(id);
  }

  status(): Promise<AgentStatus> {
    return statusOf(this.services, this.caller, this.roots);
  }

  private async startChange(change: Change, declared: ApiPeerId | null): Promise<Brief> {
    const { target, protocol, paths, task, focus } = change;
    const folder = placeWithin(this.roots, change.folder, "That repository");
    const root = placeWithin(this.roots, await rootOf(this.services, folder), "The repository's top folder");
    const spec = change.spec === undefined ? undefined : placeWithin([root, ...this.roots], change.spec, "That spec");
    const request = { ...this.terms(folder, declared), protocol, target, paths, task, focus, spec };
    return this.brief(await this.run(() => prepare(this.services, request)));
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
    const isWritable = editsOf(report)?.verified && editsOf(report)?.diff !== "" && report.state !== "running";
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
    const addsSomething = request.attachments?.length || request.replies?.length || request.takeChanges;
    if (addsSomething && services.store.leases.isHeld(review.id))
      throw new UserError("The review is still running. Call get_review first.");
    const maxCostUsd = ceilingOf(services, this.caller);
    return this.run(async () => {
      try {
        return await prepareResume(services, review.id, { ...request, maxCostUsd, byAgent: true });
      } catch (error) {
        if (error instanceof NeedsPerson) services.tellPerson({ kind: "dispute", review: review.id });
        throw error;
      }
    });
  }

  private run(prepared: () => Promise<PreparedReview>): Promise<Report> {
    return startAndFollow(this.services, prepared, this.waiting, this.caller.isUnasked ? UNASKED_DAY_SHARE : 1);
  }

  private terms(folder: string, declared: ApiPeerId | null): Omit<CommonRequest, "protocol"> {
    const { services, caller } = this;
    const { peers, maxRounds } = caller.terms;
    const author = knownAuthor(services, caller) ?? declared ?? "none";
    return { folder, author, peers, maxRounds, maxCostUsd: ceilingOf(services, caller), byAgent: true };
  }

  /** A review of something outside the roots is no review at all. */
  private load(id: string): Review {
    const { store } = this.services;
    try {
      const review = store.find(id);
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
