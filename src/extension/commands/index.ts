import type { CommandName } from "../names";
import type { Parts } from "../parts";
import { setCeiling } from "./ceiling";
import { checkPeers } from "./check-peers";
import { cancel, openReport, openReview, showPanel } from "./history";
import { manageKeys } from "./manage-keys";
import { resume, reviewAgain, reviewDiff } from "./review";
import { reviewOther } from "./review-other";

export const COMMANDS: Record<CommandName, (parts: Parts) => Promise<void>> = {
  reviewDiff,
  reviewOther,
  reviewAgain,
  showPanel,
  openReview,
  openReport,
  resume,
  cancel,
  manageKeys: async ({ keys, engine }) => void (await manageKeys(keys, engine, "Done")),
  checkPeers,
  setAuthor: ({ author }) => author.choose(),
  setCeiling,
};
