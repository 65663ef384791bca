import { Agent } from "../agent/agent";
import type { Caller } from "../agent/caller";
import type { Waiting } from "../agent/runs";
import { asCallers, requirePerson } from "../agent/shell";
import { Evaluation } from "../evaluation/evaluation";
import { buildCases } from "../evaluation/history";
import { type ApiPeerId, PEER_IDS } from "../peers/catalog";
import type { Override } from "../protocols/panel/overrides";
import type { TrackRecord } from "../record/stats";
import type { Report } from "../report/report";
import { writeConfig } from "../settings/config-file";
import { CALLS, CEILING_KEYS } from "../settings/settings";
import { DOLLARS, readValue } from "../settings/values";
import { prepareRefine, type RefineRequest } from "../texts/refine";
import { Texts } from "../texts/texts";
import { acceptEdits, type Revision, revisionOf, type Writer } from "./accept";
import { requestOf } from "./again";
import { type Diagnosis, diagnoseSetup } from "./doctor";
import { type Host, Services } from "./host";
import { applyFix, fixRevision, type PlacedFinding, placeFindings } from "./in-code";
import { applyOverride, markFinding } from "./override";
import { prepareReview } from "./prepare";
import { prepareSpec } from "./prepare-spec";
import type { PreparedReview } from "./prepared";
import {
  type Budget,
  evidenceText,
  listReviews,
  loadReview,
  type ReviewSummary,
  readBudget,
  readReport,
  recentReviews,
  reviewedTexts,
  showReview,
} from "./reading";
import { exportLedger, type LedgerExport, readStats, rootOf } from "./record";
import type { CommonRequest, ResumeRequest, ReviewRequest } from "./request";
import { prepareResume } from "./resume";
import {
  type Choice,
  listReviewers,
  type PeerState,
  panelStates,
  proposeSubscriptions,
  type Reviewer,
  type Reviewers,
  saveReviewers,
} from "./reviewers";
import { type Outline, outlineOf } from "./spec-outline";
import type { SpecRequest } from "./spec-request";
import { type Ruling, settleFindings } from "./spec-settle";
import { readSpending, type Spending } from "./spending";
import { isStale } from "./staleness";
import { exportReview, importReview, repositoriesOf } from "./transfer";

/** Throws a UserError that says what the amount must look like. */
export function parseAmount(text: string, unit: "money" | "calls" = "money"): number {
  return readValue(unit === "money" ? DOLLARS : CALLS, text, "That");
}

export type AnyRequest = ReviewRequest | SpecRequest | RefineRequest;

/** Everything that a front end can do. A method that the user can make fail throws a UserError. */
export class Engine {
  private readonly services: Services;
  readonly texts: Texts;

  constructor(host: Host) {
    this.services = new Services(host);
    this.texts = new Texts(this.services);
  }

  /** False where a coding agent runs the command. Nothing may then be asked, since it would answer. */
  get hasPerson(): boolean {
    return this.services.shellAgent === null;
  }

  prepare(given: AnyRequest): Promise<PreparedReview> {
    const request = asCallers(this.services, given);
    if ("refine" in request) return prepareRefine(this.services, request);
    return "file" in request ? prepareSpec(this.services, request) : prepareReview(this.services, request);
  }

  prepareResume(id: string, request: ResumeRequest = {}): Promise<PreparedReview> {
    return prepareResume(this.services, id, asCallers(this.services, request));
  }

  /** The engine as a coding agent may use it, for one of its calls. */
  agent(caller: Caller, waiting: Waiting): Promise<Agent> {
    return Agent.of(this.services, caller, waiting);
  }

  /** What would review the same subject again; null for a patch, which is not kept. */
  requestOf(id: string): AnyRequest | null {
    return requestOf(this.services, id);
  }

  override(id: string, override: Override): Promise<Report> {
    return applyOverride(this.services, id, override);
  }

  /** Settles findings of a spec's review. Resuming has the edits verified. */
  settle(id: string, rulings: Ruling[]): Promise<Report> {
    return settleFindings(this.services, id, rulings, !this.hasPerson);
  }

  /** What accepting a document's edits would make of the user's file. */
  revision(id: string): Promise<Revision> {
    const { store } = this.services;
    return revisionOf(this.services, store.load(store.resolveId(id)));
  }

  /** Without `write`, the edits go into the file on the disk. */
  acceptEdits(id: string, write?: Writer): Promise<Report> {
    return acceptEdits(this.services, id, write);
  }

  /** Null if the document has had no review. */
  outline(file: string, read: () => string): Promise<Outline | null> {
    return outlineOf(this.services, file, read);
  }

  /** `mark` is real, noise or wont-fix. */
  mark(id: string, finding: string, mark: string, reason = ""): Promise<Report> {
    requirePerson(this.services, "mark a finding");
    return markFinding(this.services, id, finding, mark, reason);
  }

  /** With `folder`, only for its repository. */
  stats(folder?: string): Promise<TrackRecord[]> {
    return readStats(this.services, folder);
  }

  exportLedger(folder: string, file?: string): Promise<LedgerExport> {
    return exportLedger(this.services, folder, file);
  }

  reviewers(): Promise<Reviewers> {
    return listReviewers(this.services);
  }

  proposeSubscriptions(): Promise<Reviewer[]> {
    return proposeSubscriptions(this.services);
  }

  saveReviewers(choices: readonly Choice[]): Promise<void> {
    requirePerson(this.services, "choose reviewers");
    return saveReviewers(this.services, choices);
  }

  panel(): Promise<PeerState[]> {
    return panelStates(this.services);
  }

  /** Works on a review of any process. False if it was not running. */
  cancel(id: string): boolean {
    const { store, runs } = this.services;
    const fullId = store.resolveId(id);
    if (!this.hasPerson && !store.load(fullId).byAgent) requirePerson(this.services, "cancel the user's review");
    runs.get(fullId)?.cancel();
    return store.leases.cancel(fullId);
  }

  /** The review as it stands, without a look at the files. */
  report(id: string): Report {
    return readReport(this.services, id);
  }

  /** The report, with `stale` worked out. */
  show(id: string): Promise<Report> {
    return showReview(this.services, id);
  }

  isStale(id: string): Promise<boolean> {
    return isStale(this.services, loadReview(this.services, id));
  }

  /** Newest first; with `folder`, only those of its repository. */
  async list({ limit, folder }: { limit: number; folder?: string }): Promise<ReviewSummary[]> {
    return listReviews(this.services, limit, folder === undefined ? undefined : await rootOf(this.services, folder));
  }

  /** Like `list`, without a look at the files. */
  recent(limit: number, root?: string): ReviewSummary[] {
    return recentReviews(this.services, limit, root);
  }

  get dataDir(): string {
    return this.services.dataDir;
  }

  reviewedText(id: string, path: string, side: "old" | "new"): string | null {
    return reviewedTexts(this.services, id)(path, side);
  }

  evidenceText(id: string, evidenceId: string): { name: string; text: string } {
    return evidenceText(this.services, id, evidenceId);
  }

  /** The open findings, where their code is now. */
  place(id: string): Promise<PlacedFinding[]> {
    return placeFindings(this.services, id);
  }

  /** What a finding's fix would make of its file. */
  fixRevision(id: string, finding: string): Promise<Revision> {
    return fixRevision(this.services, id, finding);
  }

  /** Without `write`, the fix goes into the file on the disk. */
  applyFix(id: string, finding: string, write?: Writer): Promise<Revision> {
    return applyFix(this.services, id, finding, write);
  }

  /** The review as a file for another store. */
  exportReview(id: string): string {
    return exportReview(this.services, id);
  }

  /** Returns its id. The file is taken at its word, verdict and all, and held to the policy at `policyRef`. */
  importReview(folder: string, bytes: Uint8Array, policyRef = "HEAD"): Promise<string> {
    requirePerson(this.services, "import a review");
    return importReview(this.services, folder, bytes, policyRef);
  }

  /** Those of the folders whose repository has the history that an exported review rests on. */
  repositoriesOf(bytes: Uint8Array, folders: readonly string[]): Promise<string[]> {
    return repositoriesOf(this.services, bytes, folders);
  }

  /** Writes cases from the bug fixes of `folder`'s repository. Returns how many fixes it used. */
  buildCases(folder: string, into: string, limit: number): Promise<number> {
    return buildCases(this.services, folder, into, limit);
  }

  prepareEvaluation(cases: string, request: CommonRequest): Promise<Evaluation> {
    return Evaluation.of(this.services, cases, asCallers(this.services, request));
  }

  /** Every repository that has a review. */
  repositories(): string[] {
    return this.services.hasStore ? this.services.store.roots() : [];
  }

  /** Its spend is kept. */
  deleteReview(id: string): void {
    requirePerson(this.services, "delete a review");
    const { store } = this.services;
    const fullId = store.resolveId(id);
    store.erasure.deleteReviews([fullId]);
    this.services.removeOrphanReports();
    this.services.notify(fullId);
  }

  /** Settings, keys and today's spend are kept. */
  deleteAll(): void {
    requirePerson(this.services, "delete reviews");
    this.services.store.erasure.deleteAll(this.services.store.ledger.dayOf());
    this.services.removeOrphanReports();
    this.services.notify("");
  }

  /** Applies the retention setting. The end of each review does too. */
  prune(): void {
    this.services.prune();
  }

  spending(): Spending {
    return readSpending(this.services);
  }

  budget(): Budget {
    return readBudget(this.services);
  }

  /** Saves a ceiling in config.json, where every front end finds it. */
  saveCeiling(which: keyof typeof CEILING_KEYS, amount: number): void {
    requirePerson(this.services, "set a ceiling");
    writeConfig(this.services.configFile, CEILING_KEYS[which].split("."), amount);
  }

  async peersWithKeys(): Promise<ApiPeerId[]> {
    const { peers } = await this.services.settings();
    return PEER_IDS.filter((peer) => peers[peer].key !== null);
  }

  /** The author that the user's settings name. */
  defaultAuthor(): ApiPeerId | "none" {
    return this.services.settingsWith().author;
  }

  doctor(): Promise<Diagnosis> {
    return diagnoseSetup(this.services);
  }

  /** Reports each event and streamed piece of this process's reviews. Returns the way to stop listening. */
  onChange(listener: (reviewId: string) => void): () => void {
    this.services.listeners.add(listener);
    return () => this.services.listeners.delete(listener);
  }

  close(): void {
    this.services.close();
  }
}
