import type { DocumentKind } from "../../subject/document/kinds";
import { type Section, sectionsOf } from "../../subject/document/sections";
import type { Slice } from "./state";

/** Every audit has this one, however narrow. */
export const GLOBAL_SLICE = 5;
export const PARENT_SLICE = 6;

type Angle = Omit<Slice, "number">;

const angle = (concern: string, definition: string): Angle => ({ concern, definition, sections: [] });

const OF_A_SPEC = [
  angle("Data model", "Entities, fields, types, schemas, states and interfaces: is each defined, once, and fully?"),
  angle(
    "Errors and edge cases",
    "Failures, limits, empty and repeated input, concurrency, security: what happens then?",
  ),
  angle("Acceptance criteria", "Can each requirement be tested, and would two implementers agree that it is met?"),
  angle("Consistency", "Do any two passages disagree in a name, number, order or rule?"),
];
const COHERENCE = angle(
  "Coherence",
  "Taken whole, does it solve the problem that it states? Is what it says of existing code true?",
);
const SEQUENCE = angle(
  "Order and handoffs",
  "Does each step have what it needs from earlier ones? Is any handoff missing, or any order risky? Is what it says of existing code true?",
);
const INTEGRITY = angle(
  "Faithfulness to the spec",
  "Does the plan leave out or contradict anything in its parent spec, fill a placeholder with a guess, or invent a value? Report only blockers.",
);

export function slicesFor(kind: DocumentKind, text: string, hasParent: boolean): Slice[] {
  // A plan with fewer than four phases is read from a spec's angles too.
  const parts = kind === "plan" ? [...phasesOf(text), ...OF_A_SPEC.toReversed()].slice(0, OF_A_SPEC.length) : OF_A_SPEC;
  const angles = [...parts, kind === "plan" ? SEQUENCE : COHERENCE, ...(hasParent ? [INTEGRITY] : [])];
  return angles.map((part, index) => ({ number: index + 1, ...part }));
}

/** The sections of the highest level that has several, with neighbours grouped until there are four at most. */
function phasesOf(text: string): Angle[] {
  const sections = sectionsOf(text);
  const level = [1, 2, 3, 4].find((wanted) => sections.filter((section) => section.level === wanted).length > 1);
  const heads = sections.filter((section) => section.level === level);
  const groups = Math.min(heads.length, OF_A_SPEC.length);
  const headOf = (group: number): Section | undefined => heads[Math.ceil((group * heads.length) / groups)];
  return Array.from({ length: groups }, (_, group) => {
    const [from, to] = [headOf(group)?.line ?? 1, headOf(group + 1)?.line ?? Number.POSITIVE_INFINITY];
    const inside = sections.filter(({ line }) => line >= from && line < to);
    const names = inside.filter((section) => section.level === level).map(({ heading }) => heading.slice(0, 60));
    return {
      concern: names.length === 1 ? `${names[0]}` : `${names[0]} to ${names.at(-1)}`,
      definition:
        "This part of the plan: are its steps complete, correct and testable, and can they be done as written?",
      sections: inside.map(({ heading }) => heading),
    };
  });
}
