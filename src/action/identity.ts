// Which posted comment is about which finding. An id such as F1 will not do, since a later review can give it to another.
import { type Engine, type FindingReport, type Report, sha256 } from "../engine";
import type { Thread } from "./discussion";

export interface Tracked extends FindingReport {
  /** Stays the same through all the reviews that carry it. */
  key: string;
  /** Tells a finding that was dropped, and is raised anew in the same words. */
  words: string;
}

const short = (text: string): string => sha256(text).slice(0, 12);

export function track(engine: Engine, report: Report): Tracked[] {
  const origins = engine.origins(report.id);
  return report.findings.map((finding) => ({
    ...finding,
    key: short(origins.get(finding.id) ?? finding.id),
    words: short(JSON.stringify([finding.path, finding.quote.trim(), finding.title.toLowerCase()])),
  }));
}

/** What the mark of a comment holds for each finding in it. */
export function tagOf({ key, words }: Tracked): string {
  return `${key}:${words}`;
}

/** The finding of each tag that has one. No finding has two tags. */
export function findingsOfTags(tags: readonly string[], findings: readonly Tracked[]): Map<string, Tracked> {
  const found = new Map<string, Tracked>();
  const left = new Set(findings);
  for (const [index, part] of (["key", "words"] as const).entries()) {
    for (const tag of tags) {
      const finding = found.has(tag) ? undefined : [...left].find((one) => one[part] === tag.split(":")[index]);
      if (finding && left.delete(finding)) found.set(tag, finding);
    }
  }
  return found;
}

export function findingsOfThreads(threads: readonly Thread[], findings: readonly Tracked[]): Map<Thread, Tracked> {
  const tagIn = ({ first }: Thread): string => first.mark?.values[0] ?? "";
  const found = findingsOfTags(threads.map(tagIn), findings);
  return new Map(
    threads.flatMap((thread) => {
      const finding = found.get(tagIn(thread));
      return finding ? [[thread, finding] as const] : [];
    }),
  );
}
