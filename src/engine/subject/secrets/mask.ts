// What stands in a text in place of a secret.

export const MASK = "[masked]";

/** Tells a peer what a mask is. */
export const MASK_RULE = `${MASK} stands where a secret was taken out before you got the text. The mask itself is no defect.`;

export function hasMask(text: string): boolean {
  return text.includes(MASK);
}

/** The text before, between and after its masks. */
export function splitAtMasks(text: string): string[] {
  return text.split(MASK);
}
