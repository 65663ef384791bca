// A scripted settler that asks the author of the sample spec.
import { type Part, settled } from "./specs";

export const QUESTION = { question: "Is the largest avatar 5 MB or 10 MB?", options: ["5 MB", "10 MB"] };
export const ASKING = { verdict: "ask", reason: "The spec names both.", edits: [], ...QUESTION };

export const asksUntilAnswered: Part = (task) =>
  settled(task, task.call.prompt.includes("the author's answer:") ? {} : ASKING);
