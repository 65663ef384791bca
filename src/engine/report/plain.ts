/** Control characters, and those that reorder text, but not tabs and line breaks. */
const UNSAFE = /(?![\t\n])[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu;

/** Text that a terminal shows and does not obey. */
export function plain(text: string): string {
  return text.toWellFormed().replaceAll("\r\n", "\n").replace(UNSAFE, "\uFFFD");
}

export function oneLine(text: string): string {
  return plain(text.replace(/\s+/g, " ").trim());
}

/** Subscription calls alone have no known price, which is not the same as a price of 0. */
function withUnknownCost(this: { subscriptionCalls?: number }, name: string, value: unknown): unknown {
  return name === "costUsd" && value === 0 && this.subscriptionCalls ? null : value;
}

export function toJson(value: unknown): string {
  return jsonOf(value, 2);
}

export function toJsonLine(value: unknown): string {
  return jsonOf(value, 0);
}

/** JSON.stringify leaves some control characters as they are. */
function jsonOf(value: unknown, indent: number): string {
  const escaped = (character: string): string => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;
  return `${JSON.stringify(value, withUnknownCost, indent).replace(UNSAFE, escaped)}\n`;
}

/** Lines with aligned columns. Each cell is made one safe line. */
export function columns(rows: readonly (readonly string[])[]): string[] {
  const cells = rows.map((row) => row.map(oneLine));
  const widths: number[] = [];
  for (const row of cells)
    for (const [index, cell] of row.entries()) widths[index] = Math.max(widths[index] ?? 0, cell.length);
  return cells.map((row) =>
    row
      .map((cell, index) => cell.padEnd(widths[index] ?? 0))
      .join("  ")
      .trimEnd(),
  );
}
