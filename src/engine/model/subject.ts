import type { Severity } from "./review";

/** What to review. Refs are kept as the user typed them. */
export type Target = GitTarget | { kind: "patch"; name: string } | DocumentTarget | { kind: "text" };

/** Real paths, or the name of an untitled document. */
export interface DocumentTarget {
  kind: "document";
  file: string;
  parent: string | null;
}

export type GitTarget =
  | { kind: "current"; base?: string }
  | { kind: "staged" }
  | { kind: "range"; base?: string; head: string; pull?: PullRequest }
  | { kind: "commit"; ref: string };

/** Somebody's pull request, fetched to the refs of a range. The user's own files are another version. */
export interface PullRequest {
  number: number;
  /** "owner/name". */
  project: string;
  url: string;
  state: "open" | "closed" | "merged";
  /** The name of its base branch. */
  into: string;
  /** The ref that its repository's default branch was fetched to. */
  trunk: string;
}

/** All that is needed to capture the same subject again. */
export interface Subject {
  /** The repository's top folder; null for a patch or a document outside any repository. */
  root: string | null;
  target: Target;
  /** Globs that narrow the review. */
  paths: string[];
  /** The folder below the root in which the globs were typed, with a final slash, or "". */
  prefix: string;
}

export function isGitTarget(target: Target): target is GitTarget {
  return !["patch", "document", "text"].includes(target.kind);
}

/** What the policy and the user's settings say about reading a change. */
export interface ReadingRules {
  /** Patterns of the policy in force. */
  exclude: readonly string[];
  /** Patterns of the change's own policy file. What they alone match is not sent, and is unread. */
  withhold?: readonly string[];
  /** The user's setting for text that is not UTF-8. */
  encoding?: string | null;
}

export type ChangeKind = "added" | "modified" | "deleted" | "renamed";

/** Why a file is not sent, or not all of it can be read. "lock file" is only in reviews that older versions stored. */
export type AsideReason =
  | "binary"
  | "excluded"
  | "untracked data"
  | "ledger"
  | "lock file"
  | "secret file"
  | "looks binary"
  | "program"
  | "archive"
  | "submodule"
  | "withheld"
  | "partly excluded"
  | "data or source"
  | "LFS content missing"
  | "too large"
  | "not in the patch"
  | "not UTF-8";

/** How a file is shown, if not as a plain diff. */
export type Form = "digest" | "notebook";

export interface ManifestEntry {
  path: string;
  oldPath: string | null;
  change: ChangeKind;
  sent: boolean;
  /** Null if it was sent, but for "not UTF-8": such a file is sent with escapes, and is unread all the same. */
  reason: AsideReason | null;
  form?: Form;
  /** Source that changed and that no peer could read. It bars approval. */
  unread: boolean;
  added: number;
  removed: number;
  /** A short hash of what was sent of it, or of its content if it is unread, to tell an edit from a change of scope. */
  version: string | null;
}

/** Consecutive lines of a diff, each led by " ", "+" or "-". Starts are 1-based. */
export interface Hunk {
  oldStart: number;
  newStart: number;
  lines: string[];
}

export interface FileDiff {
  path: string;
  oldPath: string | null;
  change: ChangeKind;
  /** What changed besides lines: name, mode, line endings. */
  header: string[];
  /** From git, one hunk that spans the whole file. From a patch, the hunks that it holds. */
  hunks: Hunk[];
  /** A notebook's lines are decoded, and so are not the file's own. Line numbers are the file's in every form. */
  form?: Form;
  /** The rows that peers are shown, counted through all hunks. Without it, they see each change with its surroundings. */
  shown?: number[];
}

/** A changed file before masking. Without a `diff` it was never read. */
export interface CapturedFile {
  path: string;
  oldPath: string | null;
  change: ChangeKind;
  tracked: boolean;
  aside: AsideReason | null;
  diff: FileDiff | null;
  /** Set if it bars approval. `version` is a hash of its content. */
  unread?: { reason: AsideReason; version: string };
  /** In a series of patches, the one that makes this change: its short hash, or else its number ("patch 2"). */
  commit?: string;
}

export interface NamedText {
  path: string;
  text: string;
}

/** `path` is the file that it stands in. With neither a folder nor globs, it covers every file. */
export interface ReviewRule extends NamedText {
  /** With a final slash. */
  folder?: string;
  /** One that starts with "!" spares files. */
  globs?: string[];
  blockingSeverity?: Severity;
}

/** A secret that the change adds. `quote` is its line, masked. */
export interface AddedSecret {
  kind: string;
  path: string;
  line: number;
  quote: string;
  /** Sixteen bits of the value's hash: enough to notice another value, too few to give this one away. */
  tag: string;
  /** The commit or patch that holds it, if a later one takes it out again. */
  commit?: string;
}

/** A random value that was masked: too few bits of a hash to give it away, and the number of its mask. */
export interface Trace {
  length: number;
  hash: number;
  mask: number;
}

/** The masked, unchanging record of a subject. */
export interface Snapshot {
  /** SHA-256 over the unmasked bytes of the files in scope. */
  id: string;
  scope: string;
  branch: string | null;
  manifest: ManifestEntry[];
  files: FileDiff[];
  /** The repository's review rules, as they stand at the base. */
  rules: ReviewRule[];
  /** What the user should know of how it was read. */
  notes?: string[];
  commitMessages: string[];
  task: string | null;
  focus: string | null;
  addedSecrets: AddedSecret[];
  maskedSecrets: number;
  /** What a resume knows the masked values by. */
  traces?: Trace[];
}

/** The part of a snapshot that one call carries. */
export interface Shard {
  paths: string[];
  text: string;
}
