import { join } from "node:path";
import { type Files, Repository } from "./repository";
import type { World } from "./world";

export const lineOf = (name: string, line: number): string => `const ${name}${line} = compute(${line});`;

/** Adds src/NAME.ts, of 40 lines that each differ. */
export function patchOf(name: string): string {
  const lines = Array.from({ length: 40 }, (_, index) => `+${lineOf(name, index + 1)}\n`);
  return `--- /dev/null\n+++ b/src/${name}.ts\n@@ -0,0 +1,40 @@\n${lines.join("")}`;
}

/** A case's two files, with a defect on each of these lines. */
export function caseOf(name: string, ...lines: number[]): Files {
  const defects = lines.map((line) => ({ places: [{ path: `src/${name}.ts`, line }] }));
  return { [`${name}.patch`]: patchOf(name), [`${name}.json`]: `${JSON.stringify({ defects }, null, 2)}\n` };
}

export function folderOf(world: World, name: string, files: Files): string {
  const folder = join(world.folder, name);
  new Repository(folder).write(files);
  return folder;
}

/** The case that a prompt is about. */
export function caseIn({ prompt }: { prompt: string }): string {
  return /^\+\+\+ b\/src\/(\w+)\.ts/m.exec(prompt)?.[1] ?? "";
}
