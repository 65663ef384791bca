import type { QuotedRule } from "../model/review";
import type { Snapshot } from "../model/subject";
import { fileOf } from "../subject/document/version";
import { namesIn, rulesFor } from "../subject/rules/coverage";
import { QuoteChecker } from "./quotes";

/** Finds a quote among the rules that cover the file of its finding. */
export function checkRuleQuote({ rules, files }: Snapshot, findingPath: string, quote: string): QuotedRule {
  const names = [findingPath, ...namesIn(files.filter(({ path }) => path === findingPath))];
  for (const rule of rulesFor(rules, names)) {
    const citation = new QuoteChecker([fileOf(rule)]).check(rule.path, quote);
    if (citation.anchor !== null) return { path: rule.path, quote: citation.quote };
  }
  return { path: null, quote };
}
