import { breathe } from "../../breathe";
import { sha256 } from "../../bytes";
import type { FalseSecret } from "../../settings/policy";
import type { SecretSpan } from "./formats";
import { MASK } from "./mask";
import { loadScanner, type Scanner } from "./scan";

/** Shorter values stand in ordinary text by chance. */
const SHORTEST_TRACED = 8;

/** Masks the user's own keys, in text that comes back from a vendor. */
export function maskKeys(text: string, keys: readonly string[]): string {
  return keys.reduce((masked, key) => (key.length < SHORTEST_TRACED ? masked : masked.replaceAll(key, MASK)), text);
}

export interface ScannedText {
  text: string;
  spans: SecretSpan[];
}

/** Scan every text first and mask afterwards: a value that is a secret in one text is then masked in all. */
export class Masker {
  private readonly traced: Set<string>;
  private readonly masked = new Set<string>();
  private tracedPattern: RegExp | null = null;

  private constructor(
    private readonly scanner: Scanner,
    private readonly ownKeys: readonly string[],
    private readonly falseSecrets: readonly FalseSecret[],
  ) {
    this.traced = new Set(ownKeys);
  }

  static async create(ownKeys: readonly string[], falseSecrets: readonly FalseSecret[]): Promise<Masker> {
    const keys = ownKeys.filter((key) => key.length >= SHORTEST_TRACED);
    return new Masker(await loadScanner(), keys, falseSecrets);
  }

  /** How many different values have been masked. */
  get count(): number {
    return this.masked.size;
  }

  async scan(text: string, path: string | null): Promise<ScannedText> {
    await breathe();
    const found = text === "" ? [] : await this.scanner(text, path);
    const spans = found.filter(({ start, end }) => !this.isFalseSecret(text.slice(start, end)));
    for (const key of this.ownKeys) {
      for (let start = text.indexOf(key); start !== -1; start = text.indexOf(key, start + 1)) {
        spans.unshift({ start, end: start + key.length, kind: "API key of yours", certain: true });
      }
    }
    for (const { start, end, certain } of spans) {
      const value = text.slice(start, end);
      if (!certain || value.length < SHORTEST_TRACED || this.traced.has(value)) continue;
      this.traced.add(value);
      this.tracedPattern = null;
    }
    return { text, spans };
  }

  /** No span holds a line break, so line numbers are kept. */
  mask({ text, spans }: ScannedText): string {
    const ranges = [...spans, ...this.tracedIn(text)].sort((a, b) => a.start - b.start || b.end - a.end);
    let result = "";
    let done = 0;
    for (const { start, end } of ranges) {
      if (start >= done) {
        result += text.slice(done, start) + MASK;
        this.masked.add(text.slice(start, end));
      }
      done = Math.max(done, end);
    }
    return result + text.slice(done);
  }

  async maskAtOnce(text: string, path: string | null): Promise<string> {
    return this.mask(await this.scan(text, path));
  }

  private tracedIn(text: string): { start: number; end: number }[] {
    if (this.traced.size === 0) return [];
    const longestFirst = (): string[] => [...this.traced].sort((a, b) => b.length - a.length);
    this.tracedPattern ??= new RegExp(
      longestFirst()
        .map((value) => value.replace(/\W/g, "\\$&"))
        .join("|"),
      "g",
    );
    return [...text.matchAll(this.tracedPattern)].map((match) => ({
      start: match.index,
      end: match.index + match[0].length,
    }));
  }

  private isFalseSecret(value: string): boolean {
    return this.falseSecrets.some((entry) => entry.value === value || entry.sha256 === sha256(value));
  }
}
