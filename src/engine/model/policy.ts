import type { PeerId } from "./catalog";
import type { Severity } from "./review";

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
  blockingSeverity: Severity | null;
  exclude: string[];
  falseSecrets: FalseSecret[];
}

export interface PathRule {
  paths: string[];
  text: string;
  /** For every finding in those files. */
  blockingSeverity?: Severity;
}

/** A review stores its policy as it is, and its rules only masked. */
export interface PolicyFile extends Policy {
  rules: PathRule[];
}

export const NO_POLICY: Policy = {
  allowedVendors: null,
  requiredPeers: [],
  maxCostUsd: null,
  maxDailyCostUsd: null,
  independentVendors: null,
  blockingSeverity: null,
  exclude: [],
  falseSecrets: [],
};

export const NO_POLICY_FILE: PolicyFile = { ...NO_POLICY, rules: [] };

/** Parts two policies' patterns in one list, so that a "!" in one cannot bring back what the other excludes. */
export const BETWEEN_POLICIES = "\n";
