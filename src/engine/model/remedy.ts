import { listed } from "../base/format";
import {
  type ApiPeerId,
  apiPartsOf,
  CLIS,
  isCli,
  isEditorPeer,
  isOpenRouterPeer,
  OPENROUTER,
  PEERS,
  type PeerId,
} from "./catalog";
import type { Problem, ProblemKind } from "./problem";

const CHOOSE_AGAIN = 'Choose another model, with "cross-review reviewers" or "Cross Review: Choose reviewers".';

const FOR_OPENROUTER: Partial<Record<ProblemKind, string>> = {
  key: `Give a valid key (${OPENROUTER.keyVariable}, or "Cross Review: Manage API keys").`,
  quota: `Add credit at ${OPENROUTER.owner}.`,
  model: CHOOSE_AGAIN,
  price: CHOOSE_AGAIN,
  network: "Check the network, HTTPS_PROXY and CROSS_REVIEW_OPENROUTER_BASE_URL.",
};

/** What the user can do about a problem of a peer's. */
export function remedy(peer: PeerId, { kind }: Problem): string | null {
  const api = apiPartsOf(peer);
  if (api?.model && kind === "model") return `Check the model's name in ${peer}.`;
  if (api?.model && kind === "price")
    return `Give the price of ${api.model} when you choose reviewers, or in "model_cost_rates".`;
  if (api) return forApi(api.key, kind);
  if (kind === "timeout") return "Raise CROSS_REVIEW_TIMEOUT_MS.";
  if (isOpenRouterPeer(peer)) return FOR_OPENROUTER[kind] ?? null;
  const remedies: Partial<Record<ProblemKind, string>> = isCli(peer)
    ? {
        key: `Run "${CLIS[peer].login}", and log in with your subscription.`,
        model: `Check that ${CLIS[peer].title} is installed and up to date, and has this model.`,
      }
    : isEditorPeer(peer)
      ? {
          key: 'Allow Cross Review to use it, under "Manage Language Model Access" in the Accounts menu.',
          model: 'Run "Cross Review: Choose reviewers" in the editor.',
          price: 'Give its price in "Cross Review: Choose reviewers".',
          rate_limit: "Wait a few minutes, then resume the review.",
          rejected: "Review fewer files at once, or choose a model with a larger window.",
        }
      : {
          key: `Check the "key_variable" or "key_command" of ${peer}, or give it a key in "Cross Review: Manage API keys".`,
          price: `Give the endpoint ${peer} its "input_per_million" and "output_per_million", 0 if it is free.`,
          network: `Start the server of ${peer}, or check its "base_url".`,
          model: `Check the "model" and "base_url" of ${peer}.`,
          other_model: `If that is the model that you mean, put its name in the "served_model" of ${peer}.`,
          cut_off: `Raise the "max_output_tokens" of ${peer}, or use a stronger model.`,
        };
  return remedies[kind] ?? null;
}

function forApi(peer: ApiPeerId, kind: ProblemKind): string | null {
  const variable = (name: string): string => `CROSS_REVIEW_${PEERS[peer].variablePart}_${name}`;
  switch (kind) {
    case "key":
      return `Give ${peer} a valid key (${PEERS[peer].keyVariables[0]}, or "Cross Review: Manage API keys").`;
    case "workspace":
      return `Put its workspace's ID, from the Claude Console's settings, in ${variable("WORKSPACE_ID")} or in config.json's "anthropic.workspace_id".`;
    case "quota":
      return `Add credit at ${PEERS[peer].vendor}.`;
    case "model":
      return `Choose a model that the key has, with "cross-review reviewers" or "Cross Review: Choose reviewers". Or check ${variable("MODEL")} and ${variable("BASE_URL")}.`;
    case "price":
      return `Set ${listed([variable("INPUT_USD_PER_MILLION"), variable("OUTPUT_USD_PER_MILLION")])} together with ${variable("MODEL")}, or give its price when you choose reviewers.`;
    case "network":
      return `Check the network, HTTPS_PROXY and ${variable("BASE_URL")}.`;
    case "proxy":
      return "Check HTTPS_PROXY and NO_PROXY, or the editor's http.proxy.";
    case "certificate":
      return "Name your company's root certificate in NODE_EXTRA_CA_CERTS; the editor also trusts the system's.";
    case "timeout":
      return `Raise CROSS_REVIEW_TIMEOUT_MS or lower ${variable("REASONING_EFFORT")}.`;
    case "cut_off":
      return `Raise CROSS_REVIEW_MAX_OUTPUT_TOKENS or lower ${variable("REASONING_EFFORT")}.`;
    case "refusal":
    case "other_model":
      return `List a substitute that you accept in ${variable("FALLBACK_MODELS")}.`;
    default:
      return null;
  }
}
