// What mends a reviewer's problem in the editor. model/remedy.ts says the same for a terminal.

import { apiPartsOf, CLIS, isCli, isEditorPeer, isOpenRouterPeer, type PeerId } from "../../model/catalog";
import type { ProblemKind } from "../../model/problem";

export interface Mend {
  action:
    | "key"
    | "workspace"
    | "model"
    | "choose"
    | "unseat"
    | "seat"
    | "access"
    | "check"
    | "endpoints"
    | "setting"
    | "file";
  /** The editor's setting to open, or the file. */
  setting?: string;
  button: string;
  /** What the button does not say by itself. */
  advice?: string;
}

export const UNSEAT: Mend = { action: "unseat", button: "Take it off the panel" };
export const SEAT: Mend = { action: "seat", button: "Seat it" };
const CHOOSE: Mend = { action: "choose", button: "Choose reviewers" };

const checkAgain = (advice: string): Mend => ({ action: "check", button: "Check again", advice });
const setting = (name: string, advice: string): Mend => ({
  action: "setting",
  setting: name,
  button: "Open the setting",
  advice,
});
const endpoint = (advice: string): Mend => ({ action: "endpoints", button: "Edit the endpoint", advice });

const OF_ANY: Partial<Record<ProblemKind, Mend>> = {
  price: { ...CHOOSE, advice: "Choose it again, and you are asked for its price." },
  quota: checkAgain("Add credit to its account, or wait for its quota."),
  rate_limit: checkAgain("Wait a few minutes."),
  unavailable: checkAgain("Wait a few minutes."),
  proxy: setting("http.proxy", "Check the editor's proxy, and whether the network wants you to log in."),
  certificate: checkAgain("Add your company's root certificate to the system's, and restart the editor."),
  timeout: setting("crossReview.timeoutMs", "Allow a call more time."),
};

const OF_A_KEY: Partial<Record<ProblemKind, Mend>> = {
  key: { action: "key", button: "Enter a key…" },
  workspace: { action: "workspace", button: "Enter the workspace's ID…" },
  model: { action: "model", button: "Choose another model" },
  network: setting("crossReview.baseUrls", "Check your connection, and its gateway's address if you set one."),
  cut_off: setting("crossReview.maxOutputTokens", "Allow a longer reply."),
  refusal: setting("crossReview.fallbackModels", "Name a model that may answer in its place."),
  other_model: setting("crossReview.fallbackModels", "If you accept that model, name it as a fallback."),
};

const OF_AN_ENDPOINT: Partial<Record<ProblemKind, Mend>> = {
  key: OF_A_KEY.key,
  network: endpoint("Start its server, or correct its address."),
  model: endpoint("Correct its model or its address."),
  other_model: endpoint('If that is the model that you mean, name it in "served_model".'),
  rejected: endpoint("Correct its entry."),
  truncated: endpoint('Give "context_tokens" the window that its server runs with.'),
  cut_off: endpoint('Raise its "max_output_tokens".'),
};

export function mendFor(peer: PeerId, kind: ProblemKind): Mend {
  return ofRoute(peer)[kind] ?? OF_ANY[kind] ?? CHOOSE;
}

const ADVICE_OF_BUTTONS: Partial<Record<Mend["action"], string>> = {
  key: "Enter a key that works.",
  workspace: "Enter the ID of its workspace, from the Claude Console's settings.",
  access: "Allow Cross Review to use this model.",
};

/** A sentence that stands without its button. */
export function adviceOf({ advice, action }: Mend): string {
  return advice ?? ADVICE_OF_BUTTONS[action] ?? "Choose another model.";
}

function ofRoute(peer: PeerId): Partial<Record<ProblemKind, Mend>> {
  if (apiPartsOf(peer)) return OF_A_KEY;
  if (isOpenRouterPeer(peer)) return { ...OF_A_KEY, model: CHOOSE };
  if (isEditorPeer(peer)) return { key: { action: "access", button: "Allow access…" } };
  if (!isCli(peer)) return OF_AN_ENDPOINT;
  const { login, title } = CLIS[peer];
  return {
    key: checkAgain(`Run "${login}" in a terminal, and log in.`),
    model: checkAgain(`Install or update ${title}.`),
  };
}
