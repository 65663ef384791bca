// Bringing a repository's dismissals and remembered withdrawals into a review, once their code is in front of its peers.

import { nullIfUserError } from "../../base/errors";
import type { LookUps } from "../../evidence/look-ups";
import { isRemembered, liesUnder } from "../../findings/memory";
import { Passages } from "../../findings/passages";
import { isInEvidence, leadClaim, stateOf } from "../../findings/support";
import { highestNumber } from "../../model/queries";
import type { Evidence, Finding, Review } from "../../model/review";
import { openRepository } from "../../subject/git";
import { knownCommits } from "../../subject/line-of-work";
import type { Sources } from "../shared/sources";
import { type PromptInput, shardFinder } from "../shared/voting/prompt-input";

interface Setting {
  root: string | null;
  promptInput: PromptInput;
  lookUps: Pick<LookUps, "wholeFile">;
}

interface Reviewed extends Pick<Review, "findings" | "numbersTaken"> {
  evidence: readonly Pick<Evidence, "excerpts">[];
}

export class Recall {
  private readonly passages: Passages;
  private readonly byPath = new Map<string, Promise<Finding[]>>();
  /** With their names before the change. */
  private readonly changed: Set<string>;

  constructor(
    private readonly sources: Sources,
    private readonly setting: Setting,
  ) {
    const { snapshot } = setting.promptInput;
    this.passages = new Passages(snapshot, setting.lookUps);
    this.changed = new Set(snapshot.files.flatMap(({ path, oldPath }) => [path, oldPath ?? path]));
  }

  /**
   * What a new review starts with, and what is remembered of its code. `wereTogether` tells two findings that one
   * review has held side by side, and that are therefore two.
   */
  async addTo<Start extends Pick<Review, "findings" | "shelved">>(
    start: Start,
    evidence: Reviewed["evidence"],
    wereTogether: (a: Finding, b: Finding) => boolean,
  ): Promise<Start> {
    const held = await this.heldFor({ ...start, evidence });
    const findings = start.findings.map((finding) => {
      const isSame = (one: Finding): boolean =>
        one.origin === finding.origin || (this.isSaidAlike(one, finding) && !wereTogether(one, finding));
      const cover = stateOf(finding) === "open" && held.find((one) => isSame(one) && liesUnder(one, finding));
      if (!cover) return finding;
      const claims = finding.claims.map((claim) => ({ ...claim, dormant: true }));
      return { ...finding, claims, dismissal: cover.dismissal, memory: cover.memory };
    });
    const added = this.missingFrom({ findings, evidence }, held);
    const shelved = start.shelved?.filter(({ origin }) => !added.some((one) => one.origin === origin));
    return { ...start, findings: [...findings, ...added], shelved };
  }

  /** What a running review lacks, since its peers have looked up more code. It is numbered as it is recorded. */
  async since(review: Review): Promise<(latest: Review) => Finding[]> {
    const held = await this.heldFor(review);
    return (latest) => this.missingFrom(latest, held);
  }

  /** The same title on two branches is one defect, unless a person has reopened this one. */
  private isSaidAlike(remembered: Finding, finding: Finding): boolean {
    const titles = new Set(remembered.claims.map(({ title }) => title.toLowerCase()));
    return (
      finding.claims.every(({ title }) => titles.has(title.toLowerCase())) &&
      !this.sources.history.memories.isUndone(finding.origin)
    );
  }

  private missingFrom({ findings, evidence, numbersTaken }: Reviewed, held: Finding[]): Finding[] {
    const known = new Set(findings.flatMap(({ origin, memory }) => [origin, memory?.id ?? origin]));
    const shardOf = shardFinder(this.setting.promptInput);
    let highest = highestNumber(findings, numbersTaken);
    return held.flatMap((finding) => {
      const { citation } = leadClaim(finding);
      const isShown = this.changed.has(citation.path) || evidence.some((item) => isInEvidence(item, citation));
      if (!isShown || known.has(finding.origin) || known.has(finding.memory?.id ?? "")) return [];
      known.add(finding.origin);
      const claims = finding.claims.map((claim) => ({ ...claim, shard: shardOf(citation.path) }));
      return { ...finding, id: `F${++highest}`, claims, settled: true, carried: true };
    });
  }

  private async heldFor({ findings, evidence }: Reviewed): Promise<Finding[]> {
    const paths = new Set([
      ...this.changed,
      ...evidence.flatMap(({ excerpts }) => excerpts ?? []).map(({ path }) => path),
      ...findings.flatMap(({ claims }) => claims.map(({ citation }) => citation.path)),
    ]);
    const held: Finding[] = [];
    for (const path of paths) {
      const inFile = this.byPath.get(path) ?? this.heldIn(path);
      this.byPath.set(path, inFile);
      held.push(...(await inFile));
    }
    return held;
  }

  /** Worktrees, clones and a moved folder are one repository, since they have its commits. */
  private async heldIn(path: string): Promise<Finding[]> {
    const all = this.sources.history.memories.inFile(path, this.setting.root);
    const known = await this.knownCommits(all.flatMap(({ isHere, bases }) => (isHere ? [] : bases)));
    const held: Finding[] = [];
    for (const { finding, isHere, bases } of all) {
      const isOurs = isHere || bases.some((base) => known.has(base));
      const placed = isOurs && isRemembered(finding) && (await this.passages.place(finding));
      if (placed) held.push(placed);
    }
    return held;
  }

  private async knownCommits(commits: string[]): Promise<Set<string>> {
    const { root } = this.setting;
    if (root === null || commits.length === 0) return new Set();
    const repository = await openRepository(this.sources.environment.git, root).catch(nullIfUserError);
    return repository ? knownCommits(repository, [...new Set(commits)]) : new Set();
  }
}
