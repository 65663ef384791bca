import { join } from "node:path";
import { UserError } from "../../base/errors";
import { yieldToEventLoop } from "../../base/event-loop";
import { tidyOutput } from "../../evidence/attachments";
import type { RecordedEvent, ReviewEvent } from "../../model/events";
import { interruptionEvents } from "../../model/interruption";
import { NO_POLICY } from "../../model/policy";
import type { Problem } from "../../model/problem";
import type { Evidence, Review } from "../../model/review";
import { seatPanel } from "../../peers/seats";
import { decideRefine, isCorroborated } from "../../protocols/refine/gate";
import { withoutAuthor } from "../../protocols/refine/roles";
import type { AskRuling, Closure, Note, RefineEvent } from "../../protocols/refine/state";
import { refineInputOf, refineStateOf, roomFor } from "../../protocols/refine/versions";
import { addEvidence } from "../../protocols/shared/add-evidence";
import type { Recorder } from "../../protocols/shared/run";
import { toMarkdown } from "../../report/markdown";
import type { Settings } from "../../settings/settings";
import { applyEdits, withLineFeeds } from "../../subject/document/edits";
import { hasMask } from "../../subject/secrets/mask";
import { Masker } from "../../subject/secrets/masker";
import { deleteReview } from "../history/deletion";
import type { Services } from "../host";
import type { PreparedReview } from "../reviews/prepared";
import { readReport } from "../reviews/reading";
import { type Judged, type Judging, judgeAsks } from "./judge";
import { saveReport } from "./saved-reports";
import {
  maskTogether,
  openText,
  prepareSubmission,
  type SessionReview,
  type TextOpening,
  type TextSubmission,
} from "./submit";
import { applyTerms, directoryUnder, type ServerTerms } from "./terms";
import { Tokens } from "./tokens";

export interface TextReview extends SessionReview {
  activity: "running" | "cancelling" | "interrupted" | "idle";
}

interface Row {
  id: string;
  createdAt: number;
}

/** The settings that a program may know. None is secret. */
export type PublicSettings = Pick<
  Settings,
  | "maxCostUsd"
  | "maxDailyCostUsd"
  | "maxRoundUsd"
  | "untilStoppedUsd"
  | "maxRotations"
  | "sessions"
  | "ignored"
  | "agentWaitMs"
> & { models: Record<string, string> };

/** Reviews of texts that programs hand in. Whether a program may do a thing is for its front end to check. */
export class Texts {
  constructor(private readonly services: Services) {}

  get tokens(): Tokens {
    return new Tokens(this.settings().sessions.tokensFile ?? join(this.services.dataDir, "host-tokens.json"));
  }

  settings(terms: ServerTerms = {}): PublicSettings {
    const all = applyTerms(this.services.settingsWith(), terms);
    const { maxCostUsd, maxDailyCostUsd, maxRoundUsd, untilStoppedUsd, maxRotations, sessions, ignored, agentWaitMs } =
      all;
    const models = Object.fromEntries(Object.entries(all.peers).map(([peer, { model }]) => [peer, model]));
    return {
      maxCostUsd,
      maxDailyCostUsd,
      maxRoundUsd,
      untilStoppedUsd,
      maxRotations,
      sessions,
      ignored,
      agentWaitMs,
      models,
    };
  }

  async panel(terms: ServerTerms): Promise<{ peer: string; model: string; problem: Problem | null }[]> {
    const directory = await directoryUnder(this.services, terms);
    return seatPanel(directory, directory.settings.panel, NO_POLICY).map(({ peer, model, unavailable }) => ({
      peer,
      model,
      problem: unavailable,
    }));
  }

  async open(opening: TextOpening): Promise<TextReview> {
    return this.withState(await openText(this.services, opening));
  }

  /** Null if there is no such review of a text. */
  load(id: string): TextReview | null {
    const { store } = this.services;
    // The lease is read first: a run that ends in between then shows as ended, and not as interrupted.
    const lease = store.leases.stateOf(id);
    const review = store.has(id) ? store.load(id) : null;
    return review?.subject.target.kind === "text" ? this.withState(review, lease) : null;
  }

  runsHere(id: string): boolean {
    return this.services.runs.has(id);
  }

  /** Last changed first, without reading them. */
  newestFirst(): Row[] {
    return this.services.store
      .summaries(Number.MAX_SAFE_INTEGER)
      .filter(({ subject }) => subject?.target?.kind === "text")
      .sort((a, b) => (b.updatedAt ?? 0) - (a.updatedAt ?? 0));
  }

  /** Last changed first, and apart those that cannot be read. */
  async all(rows: Row[] = this.services.store.textReviews()): Promise<{ reviews: TextReview[]; damaged: Row[] }> {
    const [reviews, damaged]: [TextReview[], Row[]] = [[], []];
    for (const row of rows) {
      await yieldToEventLoop();
      try {
        const review = this.load(row.id);
        if (review && this.subjectOf(review)) reviews.push(review);
      } catch {
        damaged.push(row);
      }
    }
    return { reviews: reviews.sort((a, b) => b.updatedAt - a.updatedAt), damaged };
  }

  submit(review: Review, submission: TextSubmission): Promise<PreparedReview> {
    return prepareSubmission(this.services, review, submission);
  }

  /** Null, or else what a person must first agree to. They are told. */
  awaitedConsent(prepared: PreparedReview): string | null {
    const recipients = this.services.asksConsent ? prepared.unconfirmedRecipients() : [];
    const message = `The user has not yet agreed in the editor to send text to ${recipients.join(", ")}.`;
    if (recipients.length > 0) this.services.tellPerson({ kind: "questions", message, prepare: async () => prepared });
    return recipients.length > 0 ? message : null;
  }

  /** The task and the current version, masked. */
  subjectOf(review: Review): { task: string; text: string } {
    return refineInputOf(this.services.store, review).subject;
  }

  /** With the text as it was handed in, its secrets stand in the result as they did there. */
  finalText(review: TextReview, handedIn = ""): string {
    const { text } = this.subjectOf(review);
    const { revisions, since } = review.drafting;
    const edits = revisions.slice(since.revisions).flatMap((revision) => revision.edits);
    if (handedIn.trim() === "") return text;
    if (edits.length === 0) return handedIn;
    const edited = hasMask(text) ? applyEdits(withLineFeeds(handedIn), edits) : null;
    return edited && "text" in edited ? edited.text : text;
  }

  /** A job that was refused before any call still has a record. */
  recordRefusedJob(id: string, job: { id: string; kind: string }): TextReview {
    return this.amend(id, () => [{ type: "job_refused", job }]);
  }

  reply(blob: string): string {
    return this.services.store.blob<string>(blob);
  }

  evidenceOf(review: Review): { item: Evidence; isVerified: boolean; read(): string }[] {
    return review.evidence.map((item) => ({
      item,
      isVerified: isCorroborated(review, item),
      read: () => this.services.store.text(item.sha256),
    }));
  }

  events(id: string): RecordedEvent<RefineEvent>[] {
    return this.services.store.events(id);
  }

  /** A person's, and so verified. */
  async attach(id: string, name: string, content: string, terms: ServerTerms): Promise<Evidence> {
    const [label = "", text = ""] = await this.masked(name, tidyOutput(content));
    const [directory, review] = [await directoryUnder(this.services, terms), this.services.store.load(id)];
    const seats = withoutAuthor(
      seatPanel(directory, directory.settings.panel, review.terms.policy),
      review.terms.author,
    );
    const bytes = review.evidence.reduce((sum, item) => sum + (item.forAll ? item.bytes : 0), Buffer.byteLength(text));
    // It cannot be taken back, so what no round could hold is refused now.
    roomFor(seats, this.subjectOf(review).task, bytes);
    let attached: Evidence | undefined;
    this.amend(id, (run) => {
      const added = addEvidence(run, { origin: "user", name: label, note: "", text, excerpts: null }, true);
      attached = added.evidence;
      return [added];
    });
    return attached as Evidence;
  }

  /** For a person only. */
  async rule(id: string, asks: string[], ruling: Omit<AskRuling, "round" | "ask">): Promise<TextReview> {
    const [note = ""] = await this.masked(ruling.note);
    return this.amend(
      id,
      (run) =>
        asks.map((ask) => ({
          type: "ask_ruled",
          ruling: { ...ruling, ask, note, round: refineStateOf(run.review).rounds.length },
        })),
      true,
    );
  }

  /** For a person only. */
  judge(id: string, judging: Judging): Promise<Judged[]> {
    return judgeAsks(this.services, id, judging);
  }

  /** A closed review takes notes too. */
  async note(id: string, note: Note, requireFirst = false): Promise<TextReview> {
    const [text = ""] = await this.masked(note.text);
    return this.amend(id, (run) => {
      if (requireFirst && refineStateOf(run.review).notes.some(({ kind }) => kind === note.kind))
        throw new UserError(`It has a ${note.kind} already.`);
      return [{ type: "note_added", note: { ...note, text } }];
    });
  }

  /** Nothing but the gate makes a review approved. */
  async close(id: string, closure: Closure): Promise<TextReview> {
    const [reason = ""] = await this.masked(closure.reason);
    return this.amend(id, ({ review }) => {
      if (closure.outcome === "approved" && decideRefine(review).verdict !== "approved")
        throw new UserError("The review is not approved.");
      return refineStateOf(review).closure ? [] : [{ type: "review_closed", closure: { ...closure, reason } }];
    });
  }

  delete(id: string): void {
    deleteReview(this.services, id);
  }

  /** Ends what a dead process left open. It calls nobody. */
  recover(id: string): TextReview {
    return this.amend(id, () => []);
  }

  saveReport(id: string): { path: string; markdown: string } {
    const markdown = toMarkdown(readReport(this.services, id));
    return { path: saveReport(this.services.dataDir, id, markdown), markdown };
  }

  async masked(...texts: string[]): Promise<string[]> {
    const masker = await Masker.create((await this.services.settings()).allKeys, []);
    return maskTogether(masker, texts);
  }

  private amend(
    id: string,
    change: (run: Recorder<RefineEvent>) => (ReviewEvent | RefineEvent)[],
    decidesAgain = false,
  ): TextReview {
    const { store, runs } = this.services;
    const own = runs.get(id) as Recorder<RefineEvent> | undefined;
    if (own) own.recordWith(() => change(own));
    else
      store.transaction(() => {
        const run = this.services.writerOf<RefineEvent>(id);
        const decide = (): void => run.record({ type: "run_ended", decision: decideRefine(run.review) });
        if (run.review.decision === null) {
          run.record(...interruptionEvents(run.review));
          decide();
        }
        run.recordWith(() => change(run));
        if (decidesAgain) decide();
        run.close();
      });
    return this.load(id) as TextReview;
  }

  private withState(review: Review, lease: "running" | "cancelling" | null = null): TextReview {
    return {
      ...review,
      drafting: refineStateOf(review),
      activity: lease ?? (review.decision === null ? "interrupted" : "idle"),
    };
  }
}
