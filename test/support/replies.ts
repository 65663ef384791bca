import type { Streamed } from "./vendors";

/** The change that `World.withChange` makes: this line replaces a sound one, on line 3 of this file. */
export const FILE = "src/cart.ts";
export const CHANGED_LINE = "for (let i = 0; i <= items.length; i++) {";
export const SOUND_LINE = "for (let i = 0; i < items.length; i++) {";

export function cartSource(loop: string): string {
  return [
    "export function total(items: number[]): number {",
    "  let sum = 0;",
    `  ${loop}`,
    "    sum += items[i];",
    "  }",
    "  return sum;",
    "}",
    "",
  ].join("\n");
}

export function ready(quote = CHANGED_LINE, path = FILE, rest: object = {}): Streamed {
  return { reply: { status: "READY", summary: "Looks good.", evidence: [{ path, quote }], ...rest } };
}

export function finding(overrides: object = {}): object {
  return {
    severity: "high",
    title: "Loop reads past the end",
    detail: "The last pass adds undefined.",
    path: FILE,
    quote: CHANGED_LINE,
    ...overrides,
  };
}

export function notReady(...findings: object[]): Streamed {
  return {
    reply: {
      status: "NOT_READY",
      summary: "There is a defect.",
      findings: findings.length > 0 ? findings : [finding()],
    },
  };
}

/** READY with the longest added line of whatever diff the prompt holds. */
export function readyForAnything({ texts }: { texts: string[] }): Streamed {
  let path = "";
  let best = { path, quote: "" };
  for (const line of (texts[1] ?? "").split("\n")) {
    if (line.startsWith("+++ b/")) path = line.slice(6);
    else if (line.startsWith("+") && line.length > best.quote.length) best = { path, quote: line.slice(1, 2000) };
  }
  return ready(best.quote, best.path);
}

/** The id under which a prompt last shows the finding with this title. */
export function idOf({ prompt }: { prompt: string }, title: string): string {
  const ids = [...prompt.matchAll(/^(F\d+) \(.*?\): (.*)$/gm)].filter((match) => match[2] === title);
  return ids.at(-1)?.[1] ?? "not shown";
}

export function vote(id: string, verdict: string, quote = CHANGED_LINE, path = FILE, reason = "I checked."): object {
  return { finding: id, vote: verdict, reason, path, quote };
}

export function voting(status: string, ...votes: object[]): Streamed {
  return { reply: { status, summary: "", votes } };
}

export function asking(...asks: [kind: string, target: string][]): Streamed {
  return {
    reply: {
      status: "NEEDS_EVIDENCE",
      summary: "",
      asks: asks.map(([kind, target]) => ({ kind, target, reason: "It matters." })),
    },
  };
}

/** The request holds no more than the instructions, the subject and the peer's duties. */
export function isFirstLook({ texts }: { texts: string[] }): boolean {
  return texts.length <= 3;
}
