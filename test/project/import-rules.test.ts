import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { Repository, removeFolder, scratchFolder } from "../support/repository";
import { PROJECT } from "../support/world";

const FORBIDDEN = {
  "src/engine/a.ts": "vscode",
  "src/engine/peers/b.ts": "../../cli/output",
  "src/engine/protocols/panel/c.ts": "../../store/store",
  "src/engine/review/d.ts": "node:fs",
  "src/cli/e.ts": "../engine/store/store",
  "src/cli/f.ts": "vscode",
  "src/extension/panel/g.ts": "../../engine/peers/send",
  "webview/h.ts": "../src/engine",
  "src/mcp/i.ts": "../engine/agent/agent",
  "src/mcp/j.ts": "vscode",
};

test("the linter refuses each import that crosses a layer", (t) => {
  const repository = Repository.create(scratchFolder());
  t.after(() => removeFolder(repository.root));
  repository.write({
    "biome.json": readFileSync(join(PROJECT, "biome.json")),
    ".gitignore": "",
    "src/cli/fine.ts": 'export * from "../engine";\n',
  });
  for (const [file, from] of Object.entries(FORBIDDEN))
    repository.write({ [file]: `import { x } from "${from}";\n\nexport const y = x;\n` });
  const biome = require.resolve("@biomejs/biome/bin/biome");
  const { stdout } = spawnSync(process.execPath, [biome, "lint", "--reporter=github"], {
    cwd: repository.root,
    encoding: "utf8",
  });
  const refused = [...stdout.matchAll(/noRestrictedImports,file=([^,]+)/g)].map((match) =>
    /(src|webview)[\\/].*/.exec(match[1] ?? "")?.[0].replaceAll("\\", "/"),
  );
  assert.deepEqual(refused.sort(), Object.keys(FORBIDDEN).sort());
});
