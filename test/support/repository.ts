import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";

/** Only what git and Node need, so that no key, proxy or git setting of the developer's reaches a test. */
export const BARE_ENV: Record<string, string> = {
  ...Object.fromEntries(
    Object.entries(process.env).filter(([name]) => /^(path|systemroot|temp|tmp|tmpdir)$/i.test(name)),
  ),
  GIT_CONFIG_GLOBAL: join(tmpdir(), "cross-review-has-no-gitconfig"),
  GIT_CONFIG_NOSYSTEM: "1",
  GIT_AUTHOR_NAME: "Test",
  GIT_AUTHOR_EMAIL: "test@example.com",
  GIT_COMMITTER_NAME: "Test",
  GIT_COMMITTER_EMAIL: "test@example.com",
};

export function scratchFolder(): string {
  return realpathSync.native(mkdtempSync(join(tmpdir(), "cross-review-")));
}

export function removeFolder(folder: string): void {
  try {
    rmSync(folder, { recursive: true, force: true });
  } catch (error) {
    // On Node 20 the SQLite driver holds its file until garbage collection, and Windows deletes no open file.
    if (process.platform !== "win32") throw error;
  }
}

export type Files = Record<string, string | Buffer>;

export class Repository {
  constructor(readonly root: string) {}

  static create(root: string): Repository {
    mkdirSync(root, { recursive: true });
    const repository = new Repository(root);
    repository.git("init", "--initial-branch=main");
    return repository;
  }

  git(...args: string[]): string {
    return execFileSync("git", args, {
      cwd: this.root,
      env: BARE_ENV,
      encoding: "utf8",
      stdio: "pipe",
      maxBuffer: 1e8,
    });
  }

  path(name: string): string {
    return join(this.root, name);
  }

  write(files: Files): void {
    for (const [name, content] of Object.entries(files)) {
      mkdirSync(dirname(this.path(name)), { recursive: true });
      writeFileSync(this.path(name), content);
    }
  }

  commit(files: Files, message = "Change"): void {
    this.write(files);
    this.git("add", "--all");
    this.git("commit", "--allow-empty", "--message", message);
  }
}

export function numberedLines(count: number, word = "line"): string[] {
  return Array.from({ length: count }, (_, index) => `const ${word}${index + 1} = compute(${index + 1});`);
}
