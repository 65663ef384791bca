// What stands in a text in place of a secret.

export const MASK = "[masked]";
const ANY_MASK = /\[masked(?: \d+)?\]/g;

/** Tells a peer what a mask is. */
export const MASK_RULE = `${MASK}, ${maskNumbered(2)} and so on each stand for one value that was taken out as a possible secret before you got the text. A mask itself is no defect.`;

/** Values are numbered from 1 as they are met, so a mask says nothing of its value. */
export function maskNumbered(number: number): string {
  return number === 1 ? MASK : `[masked ${number}]`;
}

export function hasMask(text: string): boolean {
  return text.search(ANY_MASK) !== -1;
}

export function masksIn(text: string): string[] {
  return text.match(ANY_MASK) ?? [];
}

/** The text before, between and after its masks. */
export function splitAtMasks(text: string): string[] {
  return text.split(ANY_MASK);
}

/** A mask's number can differ in the next review, so texts are compared without it. */
export function withPlainMasks(text: string): string {
  return text.replace(ANY_MASK, MASK);
}

/** Whether the text from `start` up to `end` holds a mask or a part of one. */
export function overlapsMask(text: string, start: number, end: number): boolean {
  return [...text.matchAll(ANY_MASK)].some(({ index, 0: mask }) => index < end && index + mask.length > start);
}
