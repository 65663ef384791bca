// The start of the built CLI. Parsing the bundles is a fifth of a quick review, so the build leaves V8's compiled code
// beside each. V8 itself passes over what another version of Node has made.
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { Script } from "node:vm";

const loaded = new Map<string, { exports: unknown; script: Script }>();

function load(file: string): unknown {
  const known = loaded.get(file);
  if (known) return known.exports;
  const cachedData = existsSync(`${file}.v8`) ? readFileSync(`${file}.v8`) : undefined;
  const source = `(function (exports, require, module, __dirname) {${readFileSync(file, "utf8")}\n})`;
  const module = { exports: {}, script: new Script(source, { filename: file, cachedData }) };
  const fromNode = createRequire(file);
  loaded.set(file, module);
  module.script.runInThisContext()(
    module.exports,
    (name: string) => (name.startsWith(".") ? load(join(dirname(file), name)) : fromNode(name)),
    module,
    dirname(file),
  );
  return module.exports;
}

// The build names here the libraries to run too, and gets all the code that V8 has compiled by the end.
const toPrecompile = process.env.CROSS_REVIEW_PRECOMPILE?.split(",");
if (toPrecompile) {
  for (const name of toPrecompile) load(join(__dirname, name));
  process.on("exit", () => {
    for (const [file, { script }] of loaded) writeFileSync(`${file}.v8`, script.createCachedData());
  });
}
// An agent waits for its tools at every start, so the server does without the rest of the command line.
const isServer = process.argv[2] === "mcp" && !process.argv.some((word) => word === "--help" || word === "-h");
load(join(__dirname, isServer ? "mcp-stdio.js" : "cli-main.js"));
