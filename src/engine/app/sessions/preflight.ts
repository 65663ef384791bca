// Free checks for claims that nothing supports. They read prose, and never code or the lines of a diff.
// Every repetition in a pattern is bounded or anchored, so matching takes linear time.

import { VERSION } from "../../base/version";

const LONGEST_QUOTED = 300;
const MOST_LISTED = 20;

/** What follows "passes" tells a result from "the test passes a null". */
const WORK_DONE =
  /\b(?:tests?|suite|specs|build|lint(?:er)?|type ?check|ci)\b(?: (?:all|now|still|also|ha(?:s|ve)|is|are|was|were)){0,2} (?:pass(?:e[sd]|ing)?(?! ?[`"]| (?!(?:on|in|with|without|and|but|for|after|before|as|at|under|too|now|again|\w{3,12}ly)\b)\w)|succeeded|green|ran (?:clean(?:ly)?|successfully))\b|\b\d{1,9} (?:passed|passing)\b|\b(?:i|we) (?:ran|executed) (?:the |all )?(?:tests?\b|suite\b|build\b|`)/i;
const LIVE =
  /\b(?:is|are|was|were|has been|have been) (?:now |already )?(?:live|deployed|running|healthy|verified) (?:in|on|to) (?:production|prod|staging)\b/i;
const SERVER_VERSION =
  /\bcross-review (?:server |runtime )?(?:is (?:at |on )?|runs |version (?:is )?)v?(\d{1,4}\.\d{1,4}\.\d{1,4})/i;
const PEER_MODEL =
  /\b(\w{4,10}) (?:peer |reviewer )(?:currently )?(?:uses|runs|is running|is pinned to) `?([\w./-]{0,60}\d[\w./-]{0,60}\w)/i;

/** Ahead of a claim, these make it an instruction, a goal, a condition or a denial. */
const GOVERNS =
  /\b(?:should|must|will|would|shall|needs?|ensure|make|get|keep|verify|check|confirm|expect|require[sd]?|goal|criteri(?:a|on)|so that|if|when|once|until|unless|whether|not|never|no|none)\b[^,]{0,200}$|n't[^,]{0,200}$|\b(?:after|before)(?: \w{1,20}){0,3} $|^(?:if|when|once|unless)\b|^[-*] \[ \]/i;
const HEDGES = /^ (?:only )?(?:if|when|once|unless)\b|\?$/i;

const PASSED =
  /\b(?:passed|passing|pass|ok|success(?:ful(?:ly)?)?|succeeded|exit(?:ed)?[ _]?(?:code|status)?[ :=]{1,3}0|finished)\b|[✓✔]/i;
const FAILED =
  /\b[1-9]\d{0,8} (?:failed|failing|failures?)\b|^\W{0,4}fail [1-9]|\bexit(?:ed with)? (?:code|status)[ :=]{1,3}[1-9]/i;
const RAW_RECORD =
  /\bHTTP\/\d|\b(?:status|deployment|revision|replicas|uptime|healthy)\b["' ]{0,2}[:=]|^\$ |\d{4}-\d\d-\d\dT\d\d:/im;
const NAMED_LOG = /\b(?:see|attached|in|from|per) `?([\w./-]{1,200}\.(?:log|output))\b/gi;

const DIFF_START = /^(?:diff --git |--- \S|\+\+\+ |@@ )/;
const DIFF_LINE = /^(?:[-+ \\]|$)/;

export interface Checked {
  task: string;
  draft: string;
  evidence: string;
  /** Each peer's model. */
  models: Record<string, string>;
}

export interface Preflight {
  /** The sentences that say that work was done. */
  claims: string[];
  /** The fenced blocks of the task and the draft that show a command's result. */
  shownOutput: string;
  unsupported: string[];
  contradictions: string[];
}

function split(text: string): { sentences: string[]; blocks: string[] } {
  const [prose, blocks]: [string[], string[][]] = [[], []];
  let [fence, isDiff] = [null as string | null, false];
  for (const line of text.split(/\r\n?|\n/)) {
    // A fence in a changed Markdown file is a line of the diff.
    if (DIFF_START.test(line) || (isDiff && DIFF_LINE.test(line))) {
      isDiff = true;
      continue;
    }
    const [, marks] = /^[ \t]*(`{3,}|~{3,})/.exec(line) ?? [];
    if (marks !== undefined && (fence === null || marks.startsWith(fence))) {
      fence = fence === null ? marks : null;
      isDiff = fence !== null && /diff|patch/i.test(line);
      if (fence !== null) blocks.push([]);
      continue;
    }
    isDiff = false;
    if (fence !== null) blocks.at(-1)?.push(line);
    else if (!/^(?:\+|-\S|(?: {4}|\t)[ \t]*[^-*\d\s])/.test(line)) prose.push(line);
  }
  return {
    sentences: prose.flatMap((line) => line.split(/(?<=[.!?;]) /)).map((sentence) => sentence.trim()),
    blocks: blocks.map((lines) => lines.join("\n")),
  };
}

/** The match, if the sentence asserts it. */
function stated(pattern: RegExp, sentence: string): RegExpExecArray | null {
  const match = pattern.exec(sentence);
  if (match === null) return null;
  const [before, after] = [sentence.slice(0, match.index), sentence.slice(match.index + match[0].length)];
  return GOVERNS.test(before) || HEDGES.test(after) ? null : match;
}

const withoutQuotations = (sentence: string): string => sentence.replace(/(["`])[^"`]{1,200}\1/g, "$1$1");
const quoted = (sentence: string): string => `"${sentence.slice(0, LONGEST_QUOTED).toWellFormed()}"`;

function contradictionIn(sentence: string, models: Checked["models"]): string | null {
  const version = stated(SERVER_VERSION, sentence)?.[1];
  if (version !== undefined && version !== VERSION) return `${quoted(sentence)}: this server is ${VERSION}.`;
  const [, peer = "", model] = stated(PEER_MODEL, sentence) ?? [];
  const actual = Object.hasOwn(models, peer.toLowerCase()) ? models[peer.toLowerCase()] : undefined;
  return actual !== undefined && model?.toLowerCase() !== actual.toLowerCase()
    ? `${quoted(sentence)}: ${peer} uses ${actual}.`
    : null;
}

/** Those that this output does not bear out. A failure counts unless a later run passed, or the claim owns up to it. */
export function unbacked(claims: string[], output: string): string[] {
  const lines = output.split("\n");
  const [passed, failed] = [PASSED, FAILED].map((result) => lines.findLastIndex((line) => result.test(line))) as [
    number,
    number,
  ];
  const numbers = new Set(output.match(/\d+/g));
  return claims.filter((claim) => {
    const counts = claim.match(/\b\d{1,9}(?= (?:\w{1,20} )?(?:tests?|specs|passed|passing)\b)/gi) ?? [];
    const isShown = passed > failed || (failed >= 0 && (/\bfail/i.test(claim) || !/pass|green|succe/i.test(claim)));
    return !isShown || counts.some((count) => !numbers.has(count));
  });
}

export function preflight({ task, draft, evidence, models }: Checked): Preflight {
  const parts = [task, draft].map(split);
  const [sentences, blocks] = [parts.flatMap((part) => part.sentences), parts.flatMap((part) => part.blocks)];
  const raw = [...blocks, evidence].join("\n");
  const saying = (pattern: RegExp): string[] =>
    sentences.filter((sentence) => stated(pattern, withoutQuotations(sentence)));
  const claims = saying(WORK_DONE);
  const naming = claims.length === 0 ? [] : [...claims, ...saying(/^\W{0,3}see\b|\battached\b/i)];
  const logs = new Set(naming.flatMap((sentence) => [...sentence.matchAll(NAMED_LOG)].map(([, name = ""]) => name)));
  return {
    claims,
    shownOutput: blocks.filter((block) => PASSED.test(block) || FAILED.test(block)).join("\n"),
    unsupported: [
      ...unbacked(claims, raw).map((claim) => `${quoted(claim)} has no matching raw output.`),
      ...[...logs]
        .slice(0, MOST_LISTED)
        .filter((name) => !raw.includes(name.split("/").at(-1) ?? name))
        .map((name) => `${name} is named, and the evidence has nothing under that name.`),
    ].slice(0, MOST_LISTED),
    contradictions: [
      ...sentences.flatMap((sentence) => contradictionIn(sentence, models) ?? []),
      ...(RAW_RECORD.test(raw) ? [] : saying(LIVE)).map((claim) => `${quoted(claim)} has no raw record.`),
    ].slice(0, MOST_LISTED),
  };
}
