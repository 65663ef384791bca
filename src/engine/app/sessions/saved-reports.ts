// Reports that a program has asked to have as files. They go when their review does.
import { existsSync, mkdirSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";

export function saveReport(dataDir: string, id: string, markdown: string): string {
  const file = join(dataDir, "reports", `${id}.md`);
  mkdirSync(join(dataDir, "reports"), { recursive: true, mode: 0o700 });
  writeFileSync(file, markdown, { mode: 0o600 });
  return file;
}

export function removeOrphanReports(dataDir: string, exists: (id: string) => boolean): void {
  const folder = join(dataDir, "reports");
  for (const name of existsSync(folder) ? readdirSync(folder) : []) {
    const id = /^([0-9a-f-]{36})\.md$/.exec(name)?.[1];
    if (id !== undefined && !exists(id)) rmSync(join(folder, name), { force: true });
  }
}
