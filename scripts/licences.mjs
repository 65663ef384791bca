import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { ROOT } from "./common.mjs";

const LICENCE_FILE = /^(licen[cs]e|copying|notice)([.-].*)?$/i;
const RULE = "=".repeat(100);

function noticeOf(folder) {
  const { name, version, license, author } = JSON.parse(readFileSync(join(ROOT, folder, "package.json"), "utf8"));
  const files = readdirSync(join(ROOT, folder)).filter((file) => LICENCE_FILE.test(file));
  const texts = files.map((file) => readFileSync(join(ROOT, folder, file), "utf8").trim());
  if (texts.length === 0 && !license) throw new Error(`${name} states no licence, and so cannot be bundled.`);
  const unstated = `Its package holds no licence text. Its author is ${author?.name ?? author ?? "not named"}; the terms are at https://spdx.org/licenses/${license}.html`;
  return [`${RULE}\n${name} ${version} (${license})`, ...(texts.length > 0 ? texts : [unstated])].join("\n\n");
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
