export const PANEL_TYPE = "crossReview.panel";

/** Each is registered with "crossReview." in front. */
export const COMMAND_NAMES = [
  "reviewDiff",
  "reviewOther",
  "reviewAgain",
  "showPanel",
  "openReview",
  "openReport",
  "resume",
  "cancel",
  "manageKeys",
  "checkPeers",
  "setAuthor",
  "setCeiling",
] as const;

export type CommandName = (typeof COMMAND_NAMES)[number];
