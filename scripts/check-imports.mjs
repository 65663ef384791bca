// Refuses an import that goes the wrong way within the engine. Types count too.
import { readdirSync, readFileSync } from "node:fs";
import { join, posix } from "node:path";
import { ROOT } from "./common.mjs";

/** A folder imports only from those before it. */
const FOLDERS = "base model settings subject evidence findings protocols peers store runner report app".split(" ");

function whyNot(from, to) {
  const [[fromFolder, fromPart], [toFolder, toPart]] = [from.split("/"), to.split("/")];
  if (!FOLDERS.includes(fromFolder)) return from === "index.ts" ? null : "its folder has no place in the order";
  if (to === "../../package.json") return null;
  if (fromFolder !== toFolder)
    return FOLDERS.slice(0, FOLDERS.indexOf(fromFolder)).includes(toFolder)
      ? null
      : `${toFolder} comes after ${fromFolder}`;
  const isWithinProtocol = fromFolder === "protocols" && !fromPart.endsWith(".ts");
  return isWithinProtocol && toPart !== fromPart && toPart !== "shared"
    ? "a protocol knows only itself and shared"
    : null;
}

const engine = process.argv[2] ?? join(ROOT, "src", "engine");
const files = readdirSync(engine, { recursive: true }).filter((file) => file.endsWith(".ts"));
const faults = files.flatMap((file) => {
  const from = file.replaceAll("\\", "/");
  const imports = readFileSync(join(engine, file), "utf8").matchAll(/\b(?:from |import ?\(?|require\()"(\.[^"]*)"/g);
  return [...imports].flatMap(([, named]) => {
    const why = whyNot(from, posix.join(posix.dirname(from), named));
    return why === null ? [] : `${from} must not import ${named}: ${why}.`;
  });
});
for (const fault of faults) console.error(fault);
process.exitCode = faults.length > 0 ? 1 : 0;
