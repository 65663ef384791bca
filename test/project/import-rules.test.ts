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
  "src/engine/protocols/panel/c.ts": "node:child_process",
  "src/engine/model/d.ts": "node:fs",
  "src/cli/e.ts": "../engine/store/store",
  "src/cli/f.ts": "vscode",
  "src/extension/panel/g.ts": "../../engine/peers/send",
  "webview/h.ts": "../src/engine",
  "src/mcp/i.ts": "../engine/app/agents/agent",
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

test("the engine's folders import one way, types included, and no protocol knows another", (t) => {
  const engine = Repository.create(scratchFolder());
  t.after(() => removeFolder(engine.root));
  const wrong = {
    "model/a.ts": 'import type { Store } from "../store/store";',
    "protocols/panel/b.ts": 'export { decide } from "../spec/gate";',
    "protocols/shared/c.ts": 'import { protocolOf } from "..";',
    "peers/d.ts": 'const { x } = await import("../app/host");',
    "misc/e.ts": 'import "../base/errors";',
  };
  engine.write({ ...wrong, "protocols/spec/fine.ts": 'import "../shared/run";\nimport "../../model/review";' });
  const { status, stderr } = spawnSync(process.execPath, [join(PROJECT, "scripts", "check-imports.mjs"), engine.root], {
    encoding: "utf8",
  });
  assert.equal(status, 1);
  assert.deepEqual(stderr.match(/^\S+(?= must not import)/gm)?.sort(), Object.keys(wrong).sort());
});
