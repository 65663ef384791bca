// Claude Code copies a plugin and builds nothing, so this starts the build beside it, or else the installed command.
const { existsSync, realpathSync } = require("node:fs");
const { delimiter, isAbsolute, join } = require("node:path");

// On Windows npm's command is a batch file, beside the package.
const installed = process.platform === "win32" ? "node_modules/cross-review/dist/cli.js" : "cross-review";
// A relative folder would let a repository supply the program.
const folders = (process.env.PATH ?? "").split(delimiter).filter((folder) => isAbsolute(folder));
const cli = [join(__dirname, "..", "dist", "cli.js"), ...folders.map((folder) => join(folder, installed))]
  .filter((file) => existsSync(file))
  .map((file) => realpathSync(file))
  .find((file) => file.endsWith("cli.js"));

const missing = "The cross-review command is not installed. Run npm install --global with its package or its git URL.";
if (cli) {
  require(cli);
} else if (process.argv[2] === "hook") {
  console.log(JSON.stringify({ systemMessage: `Cross Review: not approved. ${missing}` }));
} else {
  console.error(missing);
  process.exitCode = 3;
}
