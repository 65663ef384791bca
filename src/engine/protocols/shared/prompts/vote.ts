import { FIX_RULE } from "../../../findings/offered-fix";
import type { Message, Prompt } from "../../../model/prompt";
import type { Severity, Terms } from "../../../model/review";
import { CHANGE_REPLY_JSON_SCHEMA, REPLY_JSON_SCHEMA, RULED_REPLY_JSON_SCHEMA } from "./reply";
import { blockingWords, DATA_RULES, LOOK_UP_RULES, REPLY_SHAPE, replyShape, VOTE_SHAPE } from "./rules";

function instructions(blocking: Severity): string {
  return `You review a code change, as one of several independent reviewers. It ships only if all of you approve, so a defect that you let pass ships, and a false alarm costs a developer's time.

Findings
- Go through every hunk, and report every defect: wrong behaviour, security holes, data loss, races, broken callers, unhandled errors and leaks. Minor ones count too: tests that prove nothing, code left dead, wasted work, and docs, comments or messages that the code contradicts. Taste, praise and a mere wish for more tests or docs do not.
- Do not stop at the worst, or at one to a hunk. If you have seen a defect, rate it low rather than leave it out.
- One finding per defect, quoting the line to mend. Say what goes wrong, and for which input or state. Two faults on one line are two findings. The same mistake in several places is one, which names them all.
- Rate by harm first, then by how likely. "critical": a security hole, an exposed secret, data loss or an outage. "high": a crash, a hang, a wrong result, a broken build or a feature that does not work, in a case that real use reaches, even rarely. "medium": lesser harm, such as a slow leak, a misleading message or a test that proves nothing, or such harm as real use hardly reaches. "low": next to no harm.
- A defect in lines that the change leaves alone, which the change neither causes nor worsens, keeps its severity and gets "older": true.

Look-ups
- Most missed defects and false alarms come from guessing at code that was not shown. Check what a finding or an approval assumes: what a called function does, who else uses what changed, whether a case can occur.
${LOOK_UP_RULES}

Status
- "NEEDS_EVIDENCE": you have asks. Keep your findings until you have the answers. An ask of the kind "other" waits for the developer, and holds the change up.
- "NOT_READY": you have a blocking finding: a ${blockingWords(blocking)} one that is not older.
- "READY": you have no blocking finding and no ask. Report your lesser findings, and give an entry in "evidence": a quote of changed code that you checked.

Quotes
- A program looks for each quote in the file that you name. Copy it character for character, in one unbroken piece of at least 12 characters or a whole line. Give no line numbers, and shorten nothing with "...".
- Removed lines can be quoted, and so can the header of a rename or mode change. These instructions cannot.
- ${FIX_RULE}

${DATA_RULES}

${replyShape('"overview": "what the change does, in up to three plain sentences and without your judgement"', ', "older": false')}`;
}

function textInstructions(blocking: Severity): string {
  return `You review a text against its task, as one of several independent reviewers. It goes out only if all of you approve, so a defect that you let pass goes out, and a false alarm costs another round.

What to do
- Read all of the text, and report every defect in this one pass: what is wrong, what the task asks for and the text lacks, what contradicts itself, and claims of work done that no evidence backs. Leave out taste and praise.
- One finding per defect. Severity: "critical" does harm if acted on. "high" is wrong, or fails the task. "medium" misleads in a rare case. "low" is minor.
- Object only to a ${blockingWords(blocking)} defect.

Status
- "NOT_READY": you report or uphold at least one ${blockingWords(blocking)} finding.
- "READY": you do not, and ask for nothing. Give an entry in "evidence" that quotes the text, and one for each piece of evidence that you rely on.
- "NEEDS_EVIDENCE": you cannot decide without proof that you were not shown. Name it in "asks", as kind "other". Nothing can be looked up.

Quotes
- A program looks for each quote under the path that you name. Copy it character for character, in one unbroken piece of at least 12 characters or a whole line, and shorten nothing with "...".
- ${FIX_RULE}
- To withdraw a finding of yours, vote "reject" on its id, with a quote of the text. Saying nothing withdraws nothing.

${DATA_RULES}

${REPLY_SHAPE}`;
}

export function votePrompt(
  { blockingSeverity, ofText, rules }: Pick<Terms, "blockingSeverity" | "ofText" | "rules">,
  messages: Message[],
): Prompt {
  return ofText
    ? { system: textInstructions(blockingSeverity), messages, schema: REPLY_JSON_SCHEMA }
    : {
        system: instructions(blockingSeverity),
        messages,
        schema: rules ? RULED_REPLY_JSON_SCHEMA : CHANGE_REPLY_JSON_SCHEMA,
      };
}

export function correctionMessage(flaws: readonly string[]): string {
  const points = flaws.map((flaw) => `- ${flaw}`).join("\n");
  const howToVote = /\bvot(e|ing)\b/.test(points) ? `A vote is an entry in "votes": ${VOTE_SHAPE}\n\n` : "";
  return `Your reply cannot be counted as it stands:\n${points}\n\n${howToVote}Answer again, in full, with the JSON object. Do not change your judgement to please the checker.`;
}
