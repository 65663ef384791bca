import { LIMITS } from "../limits";

/** What a pull request's author says of it, unmasked and never stored in a target. */
export interface Said {
  title: string;
  description: string;
}

const CUT = "The pull request's description is too long, so the reviewers get only its start.";

/** HTML comments go: nobody sees them on the page, and they hold a template's advice, or words meant for a model. */
export function intentOf({ title, description }: Said): { text: string; notes: string[] } {
  const shown = description.replace(/\r\n?/g, "\n").replace(/<!--[\s\S]*?(?:-->|$)/g, "");
  const whole = `${title}\n\n${shown.trim()}`.trim();
  if (whole.length <= LIMITS.taskChars) return { text: whole, notes: [] };
  // Between paragraphs, since half of a key would not be masked.
  return { text: whole.slice(0, Math.max(0, whole.lastIndexOf("\n\n", LIMITS.taskChars))), notes: [CUT] };
}
