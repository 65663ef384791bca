// What front ends may use of this folder, beside its operations.

export { type PanelOffer, whyCeilingIsTooLow } from "./affordable";
export { parseAmount } from "./ceilings";
export type { Diagnosis } from "./doctor";
export * from "./labels";
export { parseWorkspace } from "./mend-peer";
export { renderDiagnosis } from "./print-diagnosis";
export type { Choice, PeerListing, PeerState } from "./reviewers";
