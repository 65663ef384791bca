import { chmodSync, cpSync, rmSync } from "node:fs";
import { join, relative } from "node:path";
import { build } from "esbuild";
import { ROOT } from "./common.mjs";

const dist = join(ROOT, "dist");

/** Large libraries get a file each: both front ends share them, and load only those that they come to use. */
const LIBRARIES = {
  openai: "openai",
  "@anthropic-ai/sdk": "anthropic",
  "@google/genai/web": "google",
  "@pydantic/genai-prices": "prices",
  "postal-mime": "mail",
  "node-fetch": "node-fetch",
  "./secretlint": "secretlint",
  "./undici": "undici",
};
const OWN_ENTRIES = {
  "./secretlint": "./src/engine/subject/secrets/secretlint.ts",
  "./undici": "./src/engine/peers/undici.ts",
};

const common = { absWorkingDir: ROOT, bundle: true, minify: true, legalComments: "external", logLevel: "warning" };
const forNode = {
  ...common,
  platform: "node",
  format: "cjs",
  target: "node20",
  mainFields: ["module", "main"],
  supported: { "dynamic-import": false },
  external: ["vscode", "@photostructure/sqlite"],
};

const librariesApart = {
  name: "libraries-apart",
  setup(bundler) {
    bundler.onResolve({ filter: /.*/ }, ({ path, importer }) => {
      const isOurs = relative(ROOT, importer).startsWith("src");
      return isOurs && path in LIBRARIES ? { path: `./lib/${LIBRARIES[path]}.js`, external: true } : undefined;
    });
  },
};

rmSync(dist, { recursive: true, force: true });
await Promise.all([
  build({
    ...forNode,
    entryPoints: Object.entries(LIBRARIES).map(([name, out]) => ({ in: OWN_ENTRIES[name] ?? name, out })),
    outdir: "dist/lib",
  }),
  build({
    ...forNode,
    entryPoints: ["src/cli/main.ts"],
    outfile: "dist/cli.js",
    banner: { js: "#!/usr/bin/env node" },
    plugins: [librariesApart],
  }),
  build({
    ...forNode,
    entryPoints: ["src/extension/extension.ts"],
    outfile: "dist/extension.js",
    plugins: [librariesApart],
  }),
  build({ ...common, entryPoints: ["webview/main.tsx"], outdir: "dist/webview", target: "chrome130" }),
]);
chmodSync(join(dist, "cli.js"), 0o755);

for (const name of ["codicon.css", "codicon.ttf"]) {
  cpSync(join(ROOT, "node_modules/@vscode/codicons/dist", name), join(dist, "webview", name));
}
