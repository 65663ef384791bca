import { existsSync } from "node:fs";
import { join } from "node:path";
import { CACHE, findOnPath, installFromCondaForge } from "./common.mjs";

const CODE_SERVER_VERSION = "4.114.0";
const prefix = process.env.CODE_SERVER_PREFIX ?? join(CACHE, `code-server-${CODE_SERVER_VERSION}`);

function findChromium() {
  return process.env.CHROMIUM ?? findOnPath("chromium", "chromium-browser", "google-chrome");
}

/** The variables that tell the editor tests where their tools are; null if one is missing. */
export function findEditorTools() {
  const chromium = findChromium();
  return chromium && existsSync(join(prefix, "share", "code-server"))
    ? { CHROMIUM: chromium, CODE_SERVER_PREFIX: prefix }
    : null;
}

function giveUp(message) {
  console.error(message);
  process.exit(1);
}

export function installEditorTools() {
  if (!findChromium())
    giveUp("The editor tests need Chromium. Install it (apt-get install chromium), or set CHROMIUM to its path.");
  if (findEditorTools() === null) installFromCondaForge(prefix, `code-server=${CODE_SERVER_VERSION}`);
  return (
    findEditorTools() ??
    giveUp(
      `The editor tests need code-server ${CODE_SERVER_VERSION} from conda-forge. Install micromamba, or set CODE_SERVER_PREFIX.`,
    )
  );
}
