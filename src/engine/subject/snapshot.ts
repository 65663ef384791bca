import { sha256 } from "../base/bytes";
import { yieldToEventLoop } from "../base/event-loop";
import type { CapturedFile, FileDiff, Snapshot } from "../model/subject";
import type { Capture } from "./capture";
import { nameOf } from "./comparison";
import { pathMatcher } from "./file-kinds";
import { manifestOf } from "./manifest";
import { describeSecrets, newSecrets, onlyInHistory, type Sighting, type Step } from "./secrets/added";
import { commitDiffs } from "./secrets/history";
import { withPlainMasks } from "./secrets/mask";
import { maskFile, type ScannedFile, scanFile } from "./secrets/mask-file";
import type { Masker } from "./secrets/masker";

export interface Intent {
  task: string | null;
  focus: string | null;
}

/** Masks a capture. This is the one way in: nothing unmasked is sent or stored. */
export async function takeSnapshot(capture: Capture, intent: Intent, masker: Masker): Promise<Snapshot> {
  const captured = capture.files;
  const scanned = new Map<CapturedFile, ScannedFile>();
  for (const file of captured) {
    if (file.diff && file.aside !== "excluded") scanned.set(file, await scanFile(masker, file.diff));
  }
  const history = await scanHistory(capture, masker);
  const scanProse = (text: string) => masker.scan(text, null);
  const rules = await Promise.all(capture.rules.rules.map(({ text }) => scanProse(text)));
  const messages = await Promise.all(capture.commitMessages.map(scanProse));
  const [task, focus] = [await scanProse(intent.task ?? ""), await scanProse(intent.focus ?? "")];
  const notes = [...noteOnParent(capture), ...(capture.notes ?? []), ...capture.rules.notes];
  const ruleNames = capture.rules.rules.flatMap(({ path, globs = [] }) => [path, ...globs]);
  await scanProse([capture.scope, ...captured.map(({ path }) => path), ...ruleNames, ...notes].join("\n"));
  const maskName = (text: string): string => masker.mask({ text, spans: [] });

  const files: FileDiff[] = [];
  const versions = new Map<string, string>();
  const steps: Step[] = [];
  const lastOfPath = new Map(captured.map((file) => [file.path, file]));
  // The base's values are numbered first, so that their masks stay as the change is edited.
  for (const [file, { before }] of scanned) if (file.aside === null && before.spans.length > 0) masker.mask(before);
  for (const [file, scan] of scanned) {
    await yieldToEventLoop();
    const masked = file.aside === null ? maskFile(masker, scan) : null;
    const path = maskName(file.path);
    if (masked) {
      const oldPath = file.oldPath && maskName(file.oldPath);
      const sent = { ...masked, path, oldPath, header: masked.header.map(maskName) };
      files.push(sent);
      versions.set(path, sha256(withPlainMasks(JSON.stringify(sent))).slice(0, 12));
    }
    steps.push({ scan, masked: () => masked, commit: lastOfPath.get(file.path) === file ? undefined : file.commit });
  }
  const holdsFalseSecrets = pathMatcher(capture.policy.falseSecrets.flatMap(({ path }) => path ?? []));
  const counts = ({ step }: Sighting): boolean => !holdsFalseSecrets(step.scan.diff.path);
  const present = newSecrets(steps).filter(counts);
  const past = onlyInHistory(newSecrets(history, steps).filter(counts), present);
  const secrets = describeSecrets([...present, ...past]).map((secret) => ({ ...secret, path: maskName(secret.path) }));

  return {
    id: capture.id,
    scope: maskName(capture.scope),
    branch: capture.branch && maskName(capture.branch),
    manifest: manifestOf(captured, versions).map((entry) => ({
      ...entry,
      path: maskName(entry.path),
      oldPath: entry.oldPath && maskName(entry.oldPath),
    })),
    files,
    rules: capture.rules.rules.map((rule, index) => ({
      ...rule,
      path: maskName(rule.path),
      text: masker.mask(rules[index] as (typeof rules)[number]),
      ...(rule.folder && { folder: maskName(rule.folder) }),
      ...(rule.globs && { globs: rule.globs.map(maskName) }),
    })),
    ...(notes.length > 0 && { notes: notes.map(maskName) }),
    commitMessages: messages.map((message) => masker.mask(message)),
    task: masker.mask(task) || null,
    focus: masker.mask(focus) || null,
    addedSecrets: secrets,
    maskedSecrets: masker.count,
    traces: masker.traces,
  };
}

function noteOnParent({ comparison, parentTakenIn }: Capture): string[] {
  if (parentTakenIn)
    return [`The parent ${nameOf(parentTakenIn.ref)} has no approval, so an agent's review reads its commits too.`];
  if (!comparison?.stack) return [];
  const [parent, trunk] = [nameOf(comparison.stack.ref), nameOf(comparison.stack.trunk)];
  return [`The commits of ${parent} are not part of this review, and need their own. --base ${trunk} reviews both.`];
}

async function scanHistory(capture: Capture, masker: Masker): Promise<Step[]> {
  const steps: Step[] = [];
  for await (const { commit, diff, isShown } of commitDiffs(capture)) {
    const scan = await scanFile(masker, diff);
    steps.push({ scan, commit, masked: () => (isShown ? maskFile(masker, scan) : null) });
  }
  return steps;
}
