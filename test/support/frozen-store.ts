// The store that release 063cfbc wrote, moved to a world of its own together with its repository.
import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { mkdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type { Report } from "../../src/engine";
import { BARE_ENV } from "./repository";
import { PROJECT, World } from "./world";

const FROZEN_ROOT = "/nowhere/repo";

export function frozenFile(name: string): string {
  return readFileSync(join(PROJECT, "test", "fixtures", "store-format-2", name), "utf8");
}

/** Puts the world's paths in place of the frozen ones, also in the hashes that format 2 made of them. */
function moved(text: string, { repo }: World): string {
  const hash = (value: unknown): string => createHash("sha256").update(JSON.stringify(value)).digest("hex");
  const threads = [
    ...["cart", "limit", "tax"].map((branch) => [FROZEN_ROOT, repo.root].map((root) => [root, ["branch", branch]])),
    ...["specs/uploads.md", "specs/avatars.md"].map((path) =>
      [`${FROZEN_ROOT}/${path}`, repo.path(path)].map((file) => ["document", file]),
    ),
  ];
  return threads
    .reduce((result, [from, to]) => result.replaceAll(hash(from), hash(to)), text)
    .replaceAll(`'${FROZEN_ROOT}'`, `'${repo.root}'`)
    .replace(/"\/nowhere\/repo([^"]*)"/g, (_, path) => JSON.stringify(join(repo.root, path)));
}

/** On main, with the branches cart, limit and tax, and an empty store. */
export async function worldWithFrozenRepository(t: { after(release: () => unknown): void }): Promise<World> {
  const world = await World.empty(t, ["codex", "claude", "gemini"]);
  const input = frozenFile("repository.fast-export");
  execFileSync("git", ["fast-import", "--quiet"], { cwd: world.repo.root, env: BARE_ENV, input });
  world.repo.git("reset", "--hard");
  return world;
}

/** `reports` are that release's own, by what each review is an example of. */
export async function worldWithFrozenStore(t: {
  after(release: () => unknown): void;
}): Promise<{ world: World; reports: Record<string, Report>; idOf(name: string): string }> {
  const world = await worldWithFrozenRepository(t);
  mkdirSync(world.dataDir);
  const { DatabaseSync } = process.getBuiltinModule("node:sqlite") ?? require("@photostructure/sqlite");
  const database = new DatabaseSync(join(world.dataDir, "store.db"));
  database.exec(moved(frozenFile("store.sql"), world));
  database.close();
  const reports: Record<string, Report> = JSON.parse(moved(frozenFile("reports.json"), world));
  return { world, reports, idOf: (name) => (reports[name] as Report).id };
}
