// An agent waits for its tools at every start, so the server does without the rest of the command line.
const isServer = process.argv[2] === "mcp" && !process.argv.some((word) => word === "--help" || word === "-h");
require(isServer ? "./mcp-stdio.js" : "./cli-main.js");
