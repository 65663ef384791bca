import { sha256 } from "../../base/bytes";
import { yieldToEventLoop } from "../../base/event-loop";
import type { FalseSecret } from "../../model/policy";
import type { Snapshot, Trace } from "../../model/subject";
import { MASK, maskNumbered } from "./mask";
import { isRandom } from "./randomness";
import { loadScanner, type Scanner } from "./scan";
import type { SecretSpan } from "./span";
import { KnownValues, SHORTEST_TRACED, StoredTraces, traceOf } from "./traces";

/** Masks the user's own keys, in text that comes back from a vendor. */
export function maskKeys(text: string, keys: readonly string[]): string {
  return keys.reduce((masked, key) => (key.length < SHORTEST_TRACED ? masked : masked.replaceAll(key, MASK)), text);
}

export interface ScannedText {
  text: string;
  spans: SecretSpan[];
}

/** A word that serves as a password is still a word in other places. */
function isDistinctive(value: string, { evidence }: SecretSpan): boolean {
  return (
    evidence === "issued" || isRandom(value) || (evidence === "plain" && /[^\w./:-]|^(?=.*[a-z]).*[A-Z]/.test(value))
  );
}

/** Scan every text first and mask afterwards: a random value that is a secret in one text is then masked in all. */
export class Masker {
  private readonly traced: KnownValues;
  private stored = new StoredTraces([]);
  /** The number of each value's mask. */
  private readonly numbers = new Map<string, number>();
  private highestNumber = 0;

  private constructor(
    private readonly scanner: Scanner,
    private readonly ownKeys: readonly string[],
    private readonly falseSecrets: readonly FalseSecret[],
  ) {
    this.traced = new KnownValues(ownKeys);
  }

  static async create(ownKeys: readonly string[], falseSecrets: readonly FalseSecret[]): Promise<Masker> {
    const keys = ownKeys.filter((key) => key.length >= SHORTEST_TRACED);
    return new Masker(await loadScanner(), keys, falseSecrets);
  }

  /** How many different values have been masked. */
  get count(): number {
    return this.highestNumber;
  }

  /** What can be stored of the masked values. One that could be guessed leaves no trace, which would confirm the guess. */
  get traces(): Trace[] {
    return [...this.numbers].flatMap(([value, mask]) => (isRandom(value) ? [traceOf(value, mask)] : []));
  }

  /** Goes on from a stored snapshot: its values get the masks that they had, and other values get new ones. */
  remember({ traces = [], maskedSecrets }: Pick<Snapshot, "traces" | "maskedSecrets">): void {
    this.stored = new StoredTraces(traces);
    this.highestNumber = Math.max(this.highestNumber, maskedSecrets);
  }

  async scan(text: string, path: string | null): Promise<ScannedText> {
    await yieldToEventLoop();
    const found = text === "" ? [] : await this.scanner(text, path);
    const spans = found.filter(({ start, end }) => !this.isFalseSecret(text.slice(start, end)));
    for (const key of this.ownKeys) {
      for (let start = text.indexOf(key); start !== -1; start = text.indexOf(key, start + 1)) {
        spans.unshift({ start, end: start + key.length, kind: "API key of yours", evidence: "issued" });
      }
    }
    for (const span of spans) {
      const value = text.slice(span.start, span.end);
      if (isDistinctive(value, span)) this.traced.add(value);
    }
    for (const [value, number] of this.stored.foundIn(text)) {
      this.traced.add(value);
      this.numbers.set(value, number);
    }
    return { text, spans };
  }

  /** No span holds a line break, so line numbers are kept. */
  mask({ text, spans }: ScannedText): string {
    const places = [...spans, ...this.traced.placesIn(text)].sort((a, b) => a.start - b.start);
    let result = "";
    let done = 0;
    for (let at = 0; at < places.length; ) {
      let { start, end } = places[at++] as SecretSpan;
      for (let next = places[at]; next && next.start < end; next = places[++at]) end = Math.max(end, next.end);
      result += text.slice(done, start) + this.maskOf(text.slice(start, end));
      done = end;
    }
    return result + text.slice(done);
  }

  async maskAtOnce(text: string, path: string | null): Promise<string> {
    return this.mask(await this.scan(text, path));
  }

  private maskOf(value: string): string {
    const number = this.numbers.get(value) ?? ++this.highestNumber;
    this.numbers.set(value, number);
    return maskNumbered(number);
  }

  private isFalseSecret(value: string): boolean {
    return this.falseSecrets.some((entry) => entry.value === value || entry.sha256 === sha256(value));
  }
}
