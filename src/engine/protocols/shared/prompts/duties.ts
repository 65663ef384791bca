// Every peer reads all of a change. Each also digs where the others do not, so that their blind spots differ.

const DUTIES = [
  "Users. Follow each changed signature, value, name and condition to the code that uses it. Find the callers, twins and other paths that had to change too and did not.",
  "Failure. Let each call in the new code fail, return nothing or return early. Follow the error, what is left half done, and what is never freed, closed or undone.",
  "What was lost. For each removed or moved line, find what it did and who does that now. Compare old and new for existing users, stored data, settings, platforms and builds.",
  "Time. Run the new code twice, out of order, concurrently, and during start, cancel and shutdown. Follow state, caches and lifetimes that outlive one call.",
  "Inputs. Feed the new code what is empty, zero, negative, huge, malformed, differently spelled or hostile, and walk each boundary, branch and permission.",
  "Promises. Hold the code to its stated intent, docs, comments, names, messages and logs, line by line. For each test, ask if it runs, and if it would fail without the change.",
];

/** The duties are dealt round the table, so that a small panel has them all too. */
export function dutiesMessage(seat: number, seats: number): string {
  const hands = Math.min(seats, DUTIES.length);
  const own = DUTIES.filter((_, index) => index % hands === seat % hands).map((duty) => `- ${duty}`);
  return `Every reviewer reads all of the change and reports all that it finds. Then each digs deeper where the others do not. Make a separate pass over the change for each of these, which are yours, and spend your look-ups on them first:\n${own.join("\n")}`;
}
