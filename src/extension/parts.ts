import type { LogOutputChannel, Uri } from "vscode";
import type { Engine, Launcher } from "../engine";
import type { Author } from "./author";
import type { FindingsInCode } from "./code/findings-in-code";
import type { Worklist } from "./code/worklist";
import type { Documents } from "./documents";
import type { Keys } from "./keys";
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
  log: LogOutputChannel;
  launcher: Launcher;
  extensionUri: Uri;
}
