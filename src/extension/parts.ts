import type { LogOutputChannel, Uri } from "vscode";
import type { Engine, Launcher } from "../engine";
import type { Author } from "./author";
import type { FindingsInCode } from "./code/findings-in-code";
import type { FixPreview } from "./code/fix-preview";
import type { Worklist } from "./code/worklist";
import type { Documents } from "./documents";
import type { Keys } from "./keys";
import type { Facts } from "./palette/facts";
import type { Contributions } from "./palette/unfold";
import type { ReviewPanel } from "./panel/panel";
import type { ProposedEdits } from "./spec/proposed-edits";

/** What commands work with. */
export interface Parts {
  engine: Engine;
  keys: Keys;
  author: Author;
  documents: Documents;
  panel: ReviewPanel;
  edits: ProposedEdits;
  inCode: FindingsInCode;
  worklist: Worklist;
  preview: FixPreview;
  facts: Facts;
  /** The manifest's. */
  contributions: Contributions;
  log: LogOutputChannel;
  launcher: Launcher;
  extensionUri: Uri;
}
