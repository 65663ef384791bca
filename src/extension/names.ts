export const PANEL_TYPE = "crossReview.panel";

/** Each is registered with "crossReview." in front. */
export const COMMAND_NAMES = [
  "reviewDiff",
  "reviewOther",
  "reviewWithFocus",
  "secondOpinion",
  "reviewSpec",
  "reviewSpecWith",
  "reviewAgainstSpec",
  "settleFinding",
  "showEdits",
  "acceptEdits",
  "takeChanges",
  "reviewAgain",
  "reviewAfresh",
  "showPanel",
  "openReview",
  "openReport",
  "resume",
  "cancel",
  "attach",
  "answerAsk",
  "dismissFinding",
  "waiveAsk",
  "excusePeer",
  "markFinding",
  "exportLedger",
  "chooseReviewers",
  "manageKeys",
  "checkPeers",
  "setAuthor",
  "setCeiling",
] as const;

export type CommandName = (typeof COMMAND_NAMES)[number];
