// Loads and activates the built extension in a fresh process, and prints the time and the libraries that it loaded.
const { writeSync } = require("node:fs");
const Module = require("node:module");
const { basename, dirname } = require("node:path");

const register = () => ({ dispose() {} });
const vscode = {
  commands: { registerCommand: register },
  window: { registerWebviewPanelSerializer: register },
  workspace: { onDidGrantWorkspaceTrust: register },
};
const load = Module._load;
Module._load = (name, ...rest) => (name === "vscode" ? vscode : load(name, ...rest));

const start = performance.now();
require("../dist/extension.js").activate({ subscriptions: [] });
const ms = performance.now() - start;
const libraries = Object.keys(require.cache).flatMap((file) =>
  basename(dirname(file)) === "lib" ? [basename(file)] : [],
);
writeSync(1, JSON.stringify({ ms, libraries }));
process.exit();
