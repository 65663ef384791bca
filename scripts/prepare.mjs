// npm runs this after it has installed a checkout, before it packs one, and when it installs one from a git URL.
import { existsSync, lstatSync, mkdirSync, realpathSync, unlinkSync } from "node:fs";
import { join, sep } from "node:path";
import { installAndBuild, ROOT } from "./common.mjs";

/**
 * For `npm install --global` of a git URL, npm links its temporary clone into the global folder, unpacks the package
 * through that link, and deletes the clone. A real folder in the link's place keeps the package.
 */
function replaceLinkToClone() {
  const { npm_config_global: isGlobal, npm_config_global_prefix: prefix = "" } = process.env;
  const place = join(prefix, process.platform === "win32" ? "" : "lib", "node_modules", "cross-review");
  const isLinkedClone =
    existsSync(place) && lstatSync(place).isSymbolicLink() && realpathSync(place) === realpathSync(ROOT);
  if (isGlobal !== "true" || !ROOT.includes(`${sep}_cacache${sep}tmp${sep}git-clone`) || !isLinkedClone) return;
  unlinkSync(place);
  mkdirSync(place);
}

installAndBuild();
replaceLinkToClone();
