import { isAtLeast } from "../../../model/queries";
import type { Terms } from "../../../model/review";
import type { Snapshot } from "../../../model/subject";
import { namesIn, rulesFor } from "../../../subject/rules/coverage";
import { type RulesAsRead, ruleIdentity } from "../../../subject/rules/read";

/** A review that no rule covers keeps its terms as they are. */
export function withRules(terms: Terms, { rules, ofPolicy }: RulesAsRead, { manifest }: Snapshot): Terms {
  const identities = [...new Set([...ofPolicy, ...rules].map(ruleIdentity))];
  const sent = manifest.filter((file) => file.sent);
  const stricter = ofPolicy.flatMap((rule) => {
    const { blockingSeverity: severity } = rule;
    if (severity === undefined || isAtLeast(severity, terms.blockingSeverity)) return [];
    const covered = sent.filter((file) => rulesFor([rule], namesIn([file])).length > 0);
    return { severity, paths: covered.map(({ path }) => path) };
  });
  return { ...terms, ...(identities.length > 0 && { rules: identities }), ...(stricter.length > 0 && { stricter }) };
}
