import { createVSIX } from "@vscode/vsce";
import type { Repository } from "./repository";

/** Packs a second extension for the real editor, which starts with it. Returns the path of the .vsix. */
export async function packExtension(files: Repository, manifest: { name: string }, source: string): Promise<string> {
  const usual = { publisher: "test", version: "1.0.0", engines: { vscode: "^1.104.0" }, activationEvents: ["*"] };
  files.write({
    "package.json": JSON.stringify({ ...usual, main: "main.js", files: ["main.js"], ...manifest }),
    "main.js": source,
  });
  const packagePath = files.path(`${manifest.name}.vsix`);
  const lenient = { allowMissingRepository: true, allowStarActivation: true, skipLicense: true };
  await createVSIX({ cwd: files.root, packagePath, dependencies: false, ...lenient });
  return packagePath;
}
