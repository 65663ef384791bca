import { isDeepStrictEqual } from "node:util";
import { parseTree } from "jsonc-parser";
import * as z from "zod";
import { UserError } from "../base/errors";
import { PEER_IDS } from "../model/catalog";
import { canonicalVendor, findPeer } from "../model/model-names";
import { NO_POLICY_FILE, POLICY_FILE, type Policy, type PolicyFile } from "../model/policy";
import { stricterSeverity } from "./agent-variables";
import { joinExclusions, readExclusions } from "./exclusions";
import { isRecord, parseSettingsFile } from "./json-file";
import { DOLLARS, readValue, SEVERITY, type ValueKind, VENDOR_COUNT } from "./values";

const text = z.string().min(1);
const filled = z.string().trim().min(1);
const RULE_KEYS = ["paths", "text", "blockingSeverity"];
const spelt = (key: string): string => RULE_KEYS.find((known) => known.toLowerCase() === key.toLowerCase()) ?? key;
const rule = z.preprocess(
  (value) =>
    isRecord(value) ? Object.fromEntries(Object.entries(value).map(([key, item]) => [spelt(key), item])) : value,
  z.strictObject({
    paths: z.preprocess((paths) => [paths ?? "**"].flat(), z.array(filled).min(1)),
    text: filled,
    blockingSeverity: SEVERITY.schema.optional(),
  }),
);

const KINDS: { [Key in keyof PolicyFile]: ValueKind<PolicyFile[Key]> } = {
  allowedVendors: {
    schema: z.array(text.transform((name) => canonicalVendor(name) ?? name)).min(1),
    expected: 'a list of vendors, such as ["OpenAI", "Anthropic"]',
  },
  // Not a subscription: only the user can put one on the panel.
  requiredPeers: {
    schema: z.array(text.transform((name) => findPeer(name)).pipe(z.enum(PEER_IDS))),
    expected: `a list out of ${PEER_IDS.join(", ")}`,
  },
  maxCostUsd: DOLLARS,
  maxDailyCostUsd: DOLLARS,
  independentVendors: VENDOR_COUNT,
  blockingSeverity: SEVERITY,
  rules: {
    schema: z.array(rule),
    expected: `a list of { "paths": ["src/**"], "text": "…" }, each with no other key but "blockingSeverity" (${SEVERITY.expected})`,
    hidden: true,
  },
  exclude: { schema: z.array(z.string().regex(/[^ ]/)), expected: "a list of patterns, as in .gitignore" },
  falseSecrets: {
    schema: z.array(
      z.union([
        z.strictObject({ value: text }),
        z.strictObject({ sha256: text.toLowerCase() }),
        z.strictObject({ path: text }),
      ]),
    ),
    expected: 'a list of { "value": … }, { "sha256": … } or { "path": … }',
    hidden: true,
  },
};

/** `place` says which version of the file it is, such as "on main". */
export function parsePolicy(content: string, place: string): PolicyFile {
  const name = `${POLICY_FILE} ${place}`;
  const keys = Object.keys(KINDS) as (keyof PolicyFile)[];
  const policy = { ...NO_POLICY_FILE };
  for (const [written, value] of Object.entries(parseSettingsFile(name, content))) {
    if (written === "$schema" || value === null) continue;
    const key = keys.find((known) => known.toLowerCase() === written.toLowerCase());
    if (key === undefined)
      throw new UserError(`${name} has the unknown key "${written}". It may have ${keys.join(", ")}.`);
    Object.assign(policy, { [key]: readValue<unknown>(KINDS[key], value, `"${written}" in ${name}`) });
  }
  const twice = repeatedKey(content);
  if (twice) throw new UserError(`${name} has the key "${twice}" twice, and one would hide the other. Join them.`);
  return { ...policy, exclude: readExclusions(policy.exclude, name) };
}

function repeatedKey(content: string): string | undefined {
  const properties = parseTree(content, [], { allowTrailingComma: true })?.children ?? [];
  const keys = properties.map(({ children }) => String(children?.[0]?.value).toLowerCase());
  return keys.find((key, index) => keys.indexOf(key) !== index);
}

/** What both allow. A stored policy may lack a key. */
export function stricterOf(a: Policy, b: Policy): Policy {
  const either = <T>(x: T | null, y: T | null, join: (x: T, y: T) => T): T | null =>
    x != null && y != null ? join(x, y) : (x ?? y ?? null);
  return {
    allowedVendors: either(a.allowedVendors, b.allowedVendors, (x, y) => x.filter((vendor) => y.includes(vendor))),
    requiredPeers: [...new Set([...a.requiredPeers, ...b.requiredPeers])],
    maxCostUsd: either(a.maxCostUsd, b.maxCostUsd, Math.min),
    maxDailyCostUsd: either(a.maxDailyCostUsd, b.maxDailyCostUsd, Math.min),
    independentVendors: either(a.independentVendors, b.independentVendors, Math.max),
    blockingSeverity: either(a.blockingSeverity, b.blockingSeverity, stricterSeverity),
    exclude: joinExclusions(...[a.exclude, b.exclude].filter((list) => list.length > 0)),
    falseSecrets: a.falseSecrets.filter((entry) => b.falseSecrets.some((other) => isDeepStrictEqual(entry, other))),
  };
}
