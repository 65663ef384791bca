import type { CommandName } from "../names";
import type { Parts } from "../parts";
import { copyMcpConfiguration, installSkill } from "./agents";
import { setCeiling } from "./ceiling";
import { checkPeers } from "./check-peers";
import { chooseReviewers } from "./choose-reviewers";
import { answerAsk, attach, replyToFinding } from "./evidence";
import { cancel, openReport, openReview, showPanel } from "./history";
import { manageKeys } from "./manage-keys";
import { dismissFinding, excusePeer, waiveAsk } from "./overrides";
import { exportLedger, markFinding } from "./record";
import { resume, reviewAgain, reviewDiff, secondOpinion } from "./review";
import { reviewOther, reviewWithFocus } from "./review-other";
import { reviewAgainstSpec, reviewSpec, reviewSpecWith } from "./spec";
import { acceptEdits, settleFinding, showEdits, takeChanges } from "./spec-edits";

export const COMMANDS: Record<CommandName, (parts: Parts, target?: string) => Promise<void>> = {
  reviewDiff,
  reviewOther,
  reviewWithFocus,
  secondOpinion,
  reviewSpec,
  reviewSpecWith,
  reviewAgainstSpec,
  settleFinding,
  showEdits,
  acceptEdits,
  takeChanges,
  reviewAgain: (parts) => reviewAgain(parts, false),
  reviewAfresh: (parts) => reviewAgain(parts, true),
  showPanel,
  openReview,
  openReport,
  resume,
  cancel,
  attach,
  answerAsk,
  dismissFinding,
  waiveAsk,
  excusePeer,
  markFinding,
  exportLedger,
  chooseReviewers: async (parts) => void (await chooseReviewers(parts)),
  manageKeys: async ({ keys, engine }) => void (await manageKeys(keys, engine, "Done")),
  checkPeers,
  setAuthor: ({ author }) => author.choose(),
  setCeiling,
  replyToFinding,
  copyMcpConfiguration,
  installSkill,
};
