import type { PeerId } from "./catalog";

export const POLICY_FILE = ".cross-review.json";

/** A value that is no secret, given plainly or by its hash; or files whose secrets are masked but raise no finding. */
export interface FalseSecret {
  value?: string;
  sha256?: string;
  path?: string;
}

/** What a repository may say. It can only narrow what the user's settings allow. */
export interface Policy {
  allowedVendors: string[] | null;
  requiredPeers: PeerId[];
  maxCostUsd: number | null;
  maxDailyCostUsd: number | null;
  /** How many of the approving vendors must differ from the author's. */
  independentVendors: number | null;
  exclude: string[];
  falseSecrets: FalseSecret[];
}

export const NO_POLICY: Policy = {
  allowedVendors: null,
  requiredPeers: [],
  maxCostUsd: null,
  maxDailyCostUsd: null,
  independentVendors: null,
  exclude: [],
  falseSecrets: [],
};

/** Parts two policies' patterns in one list, so that a "!" in one cannot bring back what the other excludes. */
export const BETWEEN_POLICIES = "\n";
