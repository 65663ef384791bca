// The longest that another extension's 2 ms timer waits in code-server, from the command until after the verdict, in one
// run. It also feels other extensions, such as Git's when that lists thousands of changed files.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { PEER_IDS } from "../src/engine";
import { Editor } from "../test/support/editor";
import { packExtension } from "../test/support/extension";
import { findsDefectIn, writeLargeChange } from "../test/support/large-change";
import { Repository } from "../test/support/repository";
import { World } from "../test/support/world";
import { type Figure, scoped } from "./measure";
import { SIZES } from "./scale";

const TARGET_MS = 100;
const SETTLE_MS = 5000;

const probe = (log: string): string => `let last = performance.now();
  setInterval(() => {
    const stall = performance.now() - last;
    if (stall > 10) require("node:fs").appendFileSync(${JSON.stringify(log)}, Math.round(stall) + "\\n");
    last = performance.now();
  }, 2);`;

export async function stallFigures(): Promise<Figure[]> {
  if (!process.env.CODE_SERVER_PREFIX)
    return [{ name: "Stalls of the extension host", measured: "not run: npm run test:editor installs the editor" }];
  const figures: Figure[] = [];
  for (const { name, bytes, files } of SIZES) {
    await scoped(async (scope) => {
      const world = await World.empty(scope, PEER_IDS);
      world.vendors.scripts.all = findsDefectIn(writeLargeChange(world.repo, bytes, files));
      world.env.CROSS_REVIEW_MAX_SESSION_COST_USD = "1000";
      const log = join(world.folder, "stalls");
      const extensions = [
        await packExtension(new Repository(join(world.folder, "probe")), { name: "probe" }, probe(log)),
      ];
      const editor = await Editor.start(scope, { folder: world.repo.root, env: world.env, extensions });
      editor.page.setDefaultTimeout(180_000);
      await setTimeout(SETTLE_MS);
      writeFileSync(log, "");
      await editor.command("Cross Review: Cross-review current diff");
      await editor.dialog(/Send your code to/, "Send");
      await editor.headline(/^Changes requested/);
      await setTimeout(SETTLE_MS);
      const stalls = readFileSync(log, "utf8").split("\n").map(Number);
      const [longest, over] = [Math.max(...stalls), stalls.filter((ms) => ms >= TARGET_MS)];
      figures.push({
        name: `${name}: longest stall of the extension host`,
        measured: `${longest} ms${over.length > 1 ? `; ${over.length} over the target` : ""}`,
        target: `< ${TARGET_MS} ms`,
        met: longest < TARGET_MS,
      });
    });
  }
  return figures;
}
