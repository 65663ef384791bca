// The palette's entries that stand for several commands.
import type { CommandName } from "../names";
import type { Fact } from "./facts";

/** A command, what must hold for it to be offered, and whether it must be told of the current finding. */
type Entry = [command: CommandName, when?: Fact, of?: "current"];

/** Each has groups of entries, under their headings. */
// biome-ignore format: a table
export const FOLDED = {
  thisFinding: {
    "Fix": [["previewFix", "fixes"], ["applyFix", "fixes"], ["applyAllFixes", "fixes"], ["fixWithAgent", "ownFinding", "current"]],
    "Answer": [["replyToFinding", "changeable"], ["dismissFinding", "changeable"], ["reopenFinding", "dismissal"], ["undo", "undo"]],
    "Record": [["markFinding", "ended"], ["makeRule", "ended"]],
    "Go": [["nextFinding", "findings"], ["previousFinding", "findings"]],
  },
  thisReview: {
    "Go on": [
      ["resume", "changeable"], ["raiseCeiling", "raisable"], ["reviewAfresh", "ended"], ["attach", "changeable"],
      ["answerAsk", "ask"], ["waiveAsk", "waivable"], ["excusePeer", "excusable"],
    ],
    "Share": [["fixWithAgent", "ownFinding"], ["copyPrompt"], ["copySummary"], ["exportReview"], ["openReport"]],
    "Put away": [["hideFindings", "findings"], ["deleteReview", "ended"]],
  },
  specOrText: {
    "Its review": [
      ["answerQuestion", "questions"], ["settleFinding", "spec"], ["showEdits", "edits"], ["acceptEdits", "edits"],
      ["takeChanges", "spec"],
    ],
    "Start": [["reviewSpec"], ["reviewSpecWith"], ["refine"], ["reviewAgainstSpec", "folder"]],
  },
  pastReviews: {
    "Reviews": [["openReview", "review"], ["importReview", "folder"], ["exportLedger", "review"]],
    "Stored data": [["deleteAllData"]],
  },
  setUp: {
    "Reviewers": [["chooseReviewers"], ["addReviewer"], ["manageKeys"], ["checkPeers"], ["setAuthor"], ["evaluatePanel"]],
    "Money": [["setCeiling"]],
    "Coding agents": [["setUpAgent"], ["copyMcpConfiguration"], ["installSkill"]],
    "Help": [["getStarted"], ["showLog"]],
  },
} satisfies Partial<Record<CommandName, Record<string, Entry[]>>>;

export function groupsOf(name: keyof typeof FOLDED): [heading: string, entries: Entry[]][] {
  return Object.entries<Entry[]>(FOLDED[name]);
}
