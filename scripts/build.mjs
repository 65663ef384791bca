import { chmodSync, cpSync, rmSync, writeFileSync } from "node:fs";
import { join, relative } from "node:path";
import { build } from "esbuild";
import { ROOT } from "./common.mjs";
import { licencesOf } from "./licences.mjs";

const dist = join(ROOT, "dist");

/** Large libraries get a file each: both front ends share them, and load only those that they come to use. */
const LIBRARIES = {
  openai: "openai",
  "@anthropic-ai/sdk": "anthropic",
  "@google/genai/web": "google",
  "@pydantic/genai-prices": "prices",
  "@octokit/core": "octokit",
  "postal-mime": "mail",
  "node-fetch": "node-fetch",
  "./secretlint": "secretlint",
  "https-proxy-agent": "proxy",
  "@vscode/tree-sitter-wasm": "tree-sitter",
  re2js: "re2",
  yaml: "yaml",
};
/** Those that src/engine/evidence/syntax/languages.ts names. */
const GRAMMARS = ["typescript", "tsx", "python", "go", "rust", "java", "cpp", "c-sharp", "php", "ruby"];
const OWN_ENTRIES = { "./secretlint": "./src/engine/subject/secrets/secretlint.ts" };

const common = {
  absWorkingDir: ROOT,
  bundle: true,
  minify: true,
  legalComments: "external",
  logLevel: "warning",
  metafile: true,
};
const forNode = {
  ...common,
  platform: "node",
  format: "cjs",
  target: "node20",
  mainFields: ["module", "main"],
  supported: { "dynamic-import": false },
  external: ["vscode", "@photostructure/sqlite"],
  alias: { "@modelcontextprotocol/server/_shims": "./src/mcp/sdk-shims.ts" },
};

/** Leaves these imports of our own source to be loaded, at run time, from the files that they map to. */
function apart(files) {
  const resolve = ({ path, importer }) =>
    relative(ROOT, importer).startsWith("src") && path in files ? { path: files[path], external: true } : undefined;
  return [{ name: "apart", setup: (bundler) => bundler.onResolve({ filter: /.*/ }, resolve) }];
}

/** Tree-sitter imports "module" within the scope of its own `var require`, where a require() in its place would fail. */
const moduleApart = {
  name: "module",
  setup(bundler) {
    bundler.onResolve({ filter: /^module$/ }, ({ path, kind }) =>
      kind === "dynamic-import" ? { path, namespace: "apart" } : undefined,
    );
    bundler.onLoad({ filter: /.*/, namespace: "apart" }, () => ({
      contents: 'export { createRequire } from "node:module";',
    }));
  },
};

const libraryFiles = Object.fromEntries(Object.entries(LIBRARIES).map(([name, out]) => [name, `./lib/${out}.js`]));
const bundle = (entry, outfile, options) =>
  build({ ...forNode, entryPoints: [entry], outfile, plugins: apart(libraryFiles), ...options });

rmSync(dist, { recursive: true, force: true });
const builds = await Promise.all([
  ...Object.entries(LIBRARIES).map(([name, out]) =>
    bundle(OWN_ENTRIES[name] ?? name, `dist/lib/${out}.js`, { plugins: [moduleApart] }),
  ),
  bundle("src/cli/bin.ts", "dist/cli.js", {
    banner: { js: "#!/usr/bin/env node" },
    plugins: apart({ "./mcp-stdio.js": "./mcp-stdio.js", "./cli-main.js": "./cli-main.js" }),
  }),
  bundle("src/action/main.ts", "dist/action.js"),
  bundle("src/cli/main.ts", "dist/cli-main.js"),
  bundle("src/extension/extension.ts", "dist/extension.js", { plugins: apart({ "./app": "./extension-app.js" }) }),
  bundle("src/extension/app.ts", "dist/extension-app.js", {
    plugins: apart({ ...libraryFiles, "../../mcp/listener": "./mcp-listener.js" }),
  }),
  bundle("src/mcp/stdio.ts", "dist/mcp-stdio.js", {
    plugins: apart({ "./editor-or-own": "./mcp-calls.js", "./sessions/catalog": "./mcp-sessions.js" }),
  }),
  bundle("src/mcp/sessions/catalog.ts", "dist/mcp-sessions.js"),
  bundle("src/mcp/editor-or-own.ts", "dist/mcp-calls.js"),
  bundle("src/mcp/detached-call.ts", "dist/detached-call.js", {
    plugins: apart({ "./editor-or-own": "./mcp-calls.js" }),
  }),
  bundle("src/mcp/listener.ts", "dist/mcp-listener.js"),
  build({
    ...common,
    entryPoints: ["webview/main.tsx", "webview/outside.css"],
    outdir: "dist/webview",
    target: "chrome130",
  }),
]);
chmodSync(join(dist, "cli.js"), 0o755);
for (const name of ["codicon.css", "codicon.ttf"]) {
  cpSync(join(ROOT, "node_modules/@vscode/codicons/dist", name), join(dist, "webview", name));
}
for (const name of ["tree-sitter", ...GRAMMARS.map((grammar) => `tree-sitter-${grammar}`)]) {
  cpSync(join(ROOT, "node_modules/@vscode/tree-sitter-wasm/wasm", `${name}.wasm`), join(dist, "lib", `${name}.wasm`));
}

writeFileSync(join(dist, "THIRD-PARTY-LICENCES.txt"), licencesOf(builds, ["node_modules/@vscode/codicons"]));
