import { affordablePanel, leastCeilingUsd } from "./affordable";
import { saveCeiling } from "./ceilings";
import { diagnoseSetup } from "./doctor";
import { modelToOffer, saveWorkspace } from "./mend-peer";
import { checkPanel, panelStates, spareStates } from "./panel-state";
import { listReviewers, peersWithKeys, proposeSubscriptions, saveModel, saveReviewers } from "./reviewers";

/** The engine's operations for choosing, checking and mending a panel. */
export const SETUP_OPERATIONS = {
  ...{ reviewers: listReviewers, proposeSubscriptions, saveReviewers, saveModel, modelToOffer, saveWorkspace },
  ...{ panel: panelStates, spare: spareStates, checkPanel, peersWithKeys, doctor: diagnoseSetup },
  ...{ saveCeiling, affordablePanel, leastCeilingUsd },
};
