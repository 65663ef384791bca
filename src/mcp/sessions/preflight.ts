// Free checks for claims that nothing supports. They read prose, and never code or the lines of a diff.
import { VERSION } from "../../engine";

const LONGEST_SENTENCE = 600;
const MOST_LISTED = 20;

const WORK_DONE =
  /\b(?:tests?|suite|specs|build|lint(?:er)?|type ?check|ci)\b(?: \w{1,20}){0,2} (?:passed|pass(?:es)?|succeeded|green|ran (?:clean|successfully))\b|\b\d{1,9} (?:passed|passing)\b|\bi (?:ran|executed) (?:the |all )?(?:tests?|suite|build|`)/i;
const LIVE =
  /\b(?:is|are|was|were|has been|have been) (?:now |already )?(?:live|deployed|running|healthy|verified) (?:in|on|to) (?:production|prod|staging)\b/i;
/** An instruction, a condition, a denial or a question claims nothing. */
const NO_CLAIM =
  /\b(?:should|must|will|would|shall|need|needs|if|when|once|until|unless|before|after|ensure|sure|verify|check that|confirm|whether|make|so that|not|never|no)\b|n't|\?$/i;
const RAW_OUTPUT =
  /\b(?:passed|passing|pass|ok|success(?:ful(?:ly)?)?|succeeded|exit(?:ed)?[ _]?(?:code|status)?[ :=]{1,3}0|finished)\b|[✓✔]/i;
const RAW_RECORD =
  /\bHTTP\/\d|\b(?:status|deployment|revision|replicas|uptime|healthy)\b["' ]{0,2}[:=]|^\$ |\d{4}-\d\d-\d\dT\d\d:/im;
const NAMED_LOG = /\b(?:see|attached|in|from|per) `?([\w./-]{1,200}\.(?:log|output))\b/gi;

export interface Checked {
  task: string;
  draft: string;
  evidence: string;
  /** Each peer's model. */
  models: Record<string, string>;
}

export interface Preflight {
  /** Some prose says that work was done. */
  claimsWork: boolean;
  unsupported: string[];
  contradictions: string[];
}

function split(text: string): { sentences: string[]; raw: string } {
  const [prose, raw]: [string[], string[]] = [[], []];
  let [isFenced, isDiff, fencesDiff] = [false, false, false];
  for (const line of text.split(/\r\n?|\n/)) {
    const isFence = /^\s*(```|~~~)/.test(line);
    if (isFence) [isFenced, fencesDiff, isDiff] = [!isFenced, /diff|patch/i.test(line), false];
    isDiff =
      /^(diff --git |--- |\+\+\+ |@@ )/.test(line) ||
      (isDiff && /^([-+ \\]|$|index |new file|deleted file|rename |similarity )/.test(line));
    if (isFence || isDiff || (isFenced && fencesDiff)) continue;
    (isFenced ? raw : prose).push(line);
  }
  const sentences = prose
    .flatMap((line) => line.split(/(?<=[.!?;]) /))
    .map((sentence) => sentence.trim().slice(0, LONGEST_SENTENCE));
  return { sentences: sentences.filter((sentence) => !NO_CLAIM.test(sentence)), raw: raw.join("\n") };
}

function contradictionIn(sentence: string, models: Checked["models"]): string | null {
  const version =
    /\bcross-review (?:server |runtime )?(?:is (?:at |on )?|runs |version (?:is )?)v?(\d{1,4}\.\d{1,4}\.\d{1,4})/i.exec(
      sentence,
    )?.[1];
  if (version !== undefined && version !== VERSION) return `"${sentence}": this server is ${VERSION}.`;
  const [, peer = "", model] =
    /\b(\w{4,10}) (?:peer |reviewer )(?:currently )?(?:uses|runs|is running|is pinned to) `?([\w./-]{0,60}\d[\w./-]{0,60}\w)/i.exec(
      sentence,
    ) ?? [];
  const actual = Object.hasOwn(models, peer.toLowerCase()) ? models[peer.toLowerCase()] : undefined;
  return actual !== undefined && model?.toLowerCase() !== actual.toLowerCase()
    ? `"${sentence}": ${peer} uses ${actual}.`
    : null;
}

export function preflight({ task, draft, evidence, models }: Checked): Preflight {
  const parts = [task, draft].map(split);
  const sentences = parts.flatMap((part) => part.sentences);
  const raw = [evidence, ...parts.map((part) => part.raw)].join("\n");
  const numbers = new Set(raw.match(/\d+/g));
  const [hasOutput, hasRecord] = [RAW_OUTPUT.test(raw), RAW_RECORD.test(raw)];
  const claims = sentences.filter((sentence) => WORK_DONE.test(sentence));
  const isBacked = (claim: string): boolean =>
    hasOutput &&
    (claim.match(/\b\d+(?= (?:\w+ )?(?:tests?|specs|passed|passing)\b)/gi) ?? []).every((number) =>
      numbers.has(number),
    );
  const logs = [
    ...new Set(claims.flatMap((claim) => [...claim.matchAll(NAMED_LOG)].map(([, name = ""]) => name))),
  ].slice(0, MOST_LISTED);
  return {
    claimsWork: claims.length > 0,
    unsupported: [
      ...claims.filter((claim) => !isBacked(claim)).map((claim) => `"${claim}" has no matching raw output.`),
      ...logs
        .filter((name) => !raw.includes(name.split("/").at(-1) ?? name))
        .map((name) => `${name} is named, and not supplied.`),
    ].slice(0, MOST_LISTED),
    contradictions: [
      ...sentences.flatMap((sentence) => contradictionIn(sentence, models) ?? []),
      ...sentences
        .filter((sentence) => !hasRecord && LIVE.test(sentence))
        .map((claim) => `"${claim}" has no raw record.`),
    ].slice(0, MOST_LISTED),
  };
}
