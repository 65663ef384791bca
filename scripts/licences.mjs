import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { ROOT } from "./common.mjs";

const LICENCE_FILE = /^(licen[cs]e|copying|notice)([.-].*)?$/i;
const RULE = "=".repeat(100);

/** @vscode/tree-sitter-wasm is built from these, and does not pass on their notices. All are under the MIT licence. */
const TREE_SITTER = {
  "tree-sitter": "2018-2024 Max Brunsfeld",
  "tree-sitter-c": "2014 Max Brunsfeld",
  "tree-sitter-c-sharp": "2014-2023 Max Brunsfeld, Damien Guard, Amaan Qureshi, and contributors",
  "tree-sitter-cpp": "2014 Max Brunsfeld",
  "tree-sitter-go": "2014 Max Brunsfeld",
  "tree-sitter-java": "2017 Ayman Nadeem",
  "tree-sitter-javascript": "2014 Max Brunsfeld",
  "tree-sitter-php": "2017 Josh Vera, GitHub; 2019 Max Brunsfeld, Amaan Qureshi, Christian Frøystad, Caleb White",
  "tree-sitter-python": "2016 Max Brunsfeld",
  "tree-sitter-ruby": "2016 Rob Rix",
  "tree-sitter-rust": "2017 Maxim Sokolov",
  "tree-sitter-typescript": "2017 Max Brunsfeld",
};
const BUILT_FROM = {
  "@vscode/tree-sitter-wasm": [
    "It is built from these projects, each under the same terms:",
    ...Object.entries(TREE_SITTER).map(([name, holders]) => `${name}: Copyright (c) ${holders}`),
  ].join("\n"),
};

function noticeOf(folder) {
  const { name, version, license, author } = JSON.parse(readFileSync(join(ROOT, folder, "package.json"), "utf8"));
  const files = readdirSync(join(ROOT, folder)).filter((file) => LICENCE_FILE.test(file));
  const texts = files.map((file) => readFileSync(join(ROOT, folder, file), "utf8").trim());
  if (texts.length === 0 && !license) throw new Error(`${name} states no licence, and so cannot be bundled.`);
  const unstated = `Its package holds no licence text. Its author is ${author?.name ?? author ?? "not named"}; the terms are at https://spdx.org/licenses/${license}.html`;
  const terms = texts.length > 0 ? texts : [unstated];
  return [`${RULE}\n${name} ${version} (${license})`, ...terms, BUILT_FROM[name] ?? []].flat().join("\n\n");
}

/** The licences of every package that has code in these bundles, and of those that are copied as they are. */
export function licencesOf(builds, copied) {
  const inputs = builds.flatMap(({ metafile }) =>
    Object.values(metafile.outputs).flatMap((output) => Object.keys(output.inputs)),
  );
  const folders = inputs.flatMap((file) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(file)?.[0] ?? []);
  const notices = new Set([...new Set([...folders, ...copied])].map(noticeOf));
  return `Cross Review bundles these libraries, unchanged but for minifying.\n\n${[...notices].sort().join("\n\n")}\n`;
}
