import { listed } from "../wording";
import { PEERS, type PeerId } from "./catalog";
import type { Problem } from "./problem";

/** What the user can do about a problem of a peer's. */
export function remedy(peer: PeerId, { kind }: Problem): string | null {
  const variable = (name: string): string => `CROSS_REVIEW_${PEERS[peer].variablePart}_${name}`;
  switch (kind) {
    case "key":
      return `Give ${peer} a valid key (${PEERS[peer].keyVariables[0]}, or "Cross Review: Manage API keys").`;
    case "quota":
      return `Add credit at ${PEERS[peer].vendor}.`;
    case "model":
      return `Check ${variable("MODEL")} and ${variable("BASE_URL")}.`;
    case "price":
      return `Set ${listed([variable("INPUT_USD_PER_MILLION"), variable("OUTPUT_USD_PER_MILLION")])}.`;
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
