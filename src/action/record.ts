// What the gate has made of a pull request's comments, kept in a ref. Any run can therefore do the work of one that
// GitHub has cancelled, and none does it twice.
import * as z from "zod";
import { UserError } from "../engine";
import type { Git } from "./git";
import type { PullRequest } from "./github";

const FILE = "conversation.json";

const addressee = { login: z.string(), thread: z.string().nullable() };
const schema = z.object({
  /** What was last let through to the reviewers. `patch` is its `patchId`. */
  reviewed: z
    .object({ commit: z.string(), base: z.string(), patch: z.string(), title: z.string() })
    .nullable()
    .default(null),
  /** The commits whose status is green. */
  approved: z.array(z.object({ commit: z.string(), base: z.string() })).default([]),
  /** Whose tokens the gate has had. */
  names: z.array(z.string()).default([]),
  /** The comments that have been acted on or refused. */
  heard: z.array(z.string()).default([]),
  /** By finding's key, how many replies have counted against its limit. */
  replies: z.record(z.string(), z.number()).default({}),
  /** Replies that a review has, and that no reviewer has answered yet. */
  awaited: z
    .array(z.object({ ...addressee, comment: z.string(), key: z.string(), review: z.string(), round: z.number() }))
    .default([]),
  /** Answers to comments, in Markdown, that wait for a run that can post them. */
  notes: z.array(z.object({ ...addressee, id: z.string(), text: z.string() })).default([]),
  /** The ids of the notes that have been posted. One that is then deleted stays away. */
  posted: z.array(z.string()).default([]),
  /** The keys of findings whose dismissal was undone. */
  reopened: z.array(z.string()).default([]),
  /** In dollars, by review. */
  costs: z.record(z.string(), z.number()).default({}),
});

type State = z.infer<typeof schema>;
export type Note = State["notes"][number];

export class PullRecord {
  readonly state: State;
  private readonly ref: string;
  private saved: string;

  constructor(
    private readonly git: Git,
    pull: number,
  ) {
    const ref = `refs/cross-review/conversation/${pull}`;
    const exists = git.must(["ls-remote", "origin", ref]).split(/\s+/).includes(ref);
    if (exists) git.fetch([`+${ref}:${ref}`]);
    try {
      this.state = schema.parse(exists ? JSON.parse(git.must(["cat-file", "blob", `${ref}:${FILE}`])) : {});
    } catch {
      throw new UserError(`${ref} is damaged. To drop it: git push origin --delete ${ref}`);
    }
    this.ref = ref;
    this.saved = JSON.stringify(this.state);
  }

  /** Whether the pull request is still what was last let through. */
  covers({ head, base }: PullRequest): boolean {
    return this.state.reviewed?.commit === head.sha && this.state.reviewed.base === base.ref;
  }

  addNote(note: Note): void {
    const { notes, posted } = this.state;
    if (!posted.includes(note.id) && !notes.some(({ id }) => id === note.id)) notes.push(note);
  }

  notePosted(id: string): void {
    this.state.notes = this.state.notes.filter((note) => note.id !== id);
    this.state.posted.push(id);
  }

  save(): void {
    const { git } = this;
    const json = JSON.stringify(this.state);
    if (json === this.saved) return;
    const commit = git.must(["commit-tree", git.treeOf(FILE, json)], "What the gate has heard and answered");
    git.must(["push", "--quiet", "--no-verify", "--force", "origin", `${commit}:${this.ref}`]);
    this.saved = json;
  }
}
