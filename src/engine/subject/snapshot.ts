import { breathe } from "../breathe";
import { sha256 } from "../bytes";
import type { Capture } from "./capture";
import { pathMatcher } from "./file-kinds";
import { manifestOf } from "./manifest";
import type { AddedSecret, CapturedFile, FileDiff, Snapshot } from "./model";
import { addedSecrets, maskFile, type ScannedFile, scanFile } from "./secrets/mask-file";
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
  const scanProse = (text: string) => masker.scan(text, null);
  const rules = await Promise.all(capture.rules.map(({ text }) => scanProse(text)));
  const messages = await Promise.all(capture.commitMessages.map(scanProse));
  const [task, focus] = [await scanProse(intent.task ?? ""), await scanProse(intent.focus ?? "")];
  await scanProse([capture.scope, ...captured.map(({ path }) => path)].join("\n"));
  const maskName = (text: string): string => masker.mask({ text, spans: [] });

  const files: FileDiff[] = [];
  const versions = new Map<string, string>();
  const secrets: AddedSecret[] = [];
  const holdsFalseSecrets = pathMatcher(capture.policy.falseSecrets.flatMap(({ path }) => path ?? []));
  // A secret that moves out of a secret file is new to the place where it lands.
  const olderTexts = (file: CapturedFile): string[] =>
    [...scanned].flatMap(([other, { before }]) => (other === file || other.aside === null ? [before.text] : []));
  for (const [file, scan] of scanned) {
    await breathe();
    const masked = file.aside === null ? maskFile(masker, scan) : null;
    const path = maskName(file.path);
    if (masked) {
      const oldPath = file.oldPath && maskName(file.oldPath);
      const sent = { ...masked, path, oldPath, header: masked.header.map(maskName) };
      files.push(sent);
      versions.set(path, sha256(JSON.stringify(sent)).slice(0, 12));
    }
    if (holdsFalseSecrets(file.path)) continue;
    const added = addedSecrets(scan, masked, (value) => olderTexts(file).some((text) => text.includes(value)));
    secrets.push(...added.map((secret) => ({ ...secret, path })));
  }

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
    rules: capture.rules.map(({ path }, index) => ({
      path,
      text: masker.mask(rules[index] as (typeof rules)[number]),
    })),
    commitMessages: messages.map((message) => masker.mask(message)),
    task: masker.mask(task) || null,
    focus: masker.mask(focus) || null,
    addedSecrets: secrets,
    maskedSecrets: masker.count,
  };
}
