// What front ends may use of this folder, beside its operations.

export { type PanelOffer, whyCeilingIsTooLow } from "./affordable";
export { parseAmount } from "./ceilings";
export type { Diagnosis } from "./doctor";
export * from "./labels";
export { parseWorkspace } from "./mend-peer";
export type { Mend } from "./mends";
export type { PeerState } from "./panel-state";
export { renderDiagnosis } from "./print-diagnosis";
export type { Choice, PeerListing, Preset } from "./reviewers";
