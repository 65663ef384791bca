import { readFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import type { Parser, Tree } from "@vscode/tree-sitter-wasm";
import { yieldToEventLoop } from "../../base/event-loop";

const SLICE_MS = 20;
/** Sound code of the largest size that is parsed takes a fraction of these. */
const MOST_SLICES = 150;

type Library = typeof import("@vscode/tree-sitter-wasm");

let library: Promise<Library> | undefined;
const parserMakers = new Map<string, Promise<() => Parser>>();

async function load(grammar: string): Promise<() => Parser> {
  library ??= (async () => {
    const loaded = require("@vscode/tree-sitter-wasm") as Library;
    await loaded.Parser.init();
    return loaded;
  })();
  const { Language, Parser } = await library;
  // The grammars lie beside the library, in node_modules and in the build alike.
  const folder = dirname(require.resolve("@vscode/tree-sitter-wasm"));
  const language = await Language.load(await readFile(join(folder, `tree-sitter-${grammar}.wasm`)));
  return () => new Parser().setLanguage(language);
}

/** Hands a text's syntax tree to `read`. Null if parsing takes too long. */
export async function withTree<T>(grammar: string, text: string, read: (tree: Tree) => Promise<T>): Promise<T | null> {
  if (!parserMakers.has(grammar)) parserMakers.set(grammar, load(grammar));
  const parser = (await (parserMakers.get(grammar) as Promise<() => Parser>))();
  let tree: Tree | null = null;
  try {
    // A parser that is stopped goes on where it was.
    for (let slice = 0; tree === null && slice < MOST_SLICES; slice++) {
      await yieldToEventLoop();
      const end = performance.now() + SLICE_MS;
      tree = parser.parse(text, null, { progressCallback: () => performance.now() > end });
    }
    return tree && (await read(tree));
  } finally {
    tree?.delete();
    parser.delete();
  }
}
