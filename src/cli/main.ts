import { messageOf, oneLine, openEngine, UserError, VERSION } from "../engine";
import { checkInvocation, parseArguments, usageError } from "./arguments";
import { COMMANDS } from "./commands";
import { HELP } from "./help";
import { letAgentStop } from "./hook";
import { EXIT, print } from "./output";

async function main(args: string[]): Promise<number> {
  const { name, words, options } = parseArguments(args);
  if (options.version || options.help || name === "help") {
    print(options.version ? `${VERSION}\n` : HELP);
    return 0;
  }
  const command = COMMANDS.get(name ?? "");
  if (name === undefined || command === undefined) {
    throw usageError(
      `${name === undefined ? "No command is given" : `Unknown command "${name}"`}; try cross-review diff`,
    );
  }
  const invocation = checkInvocation(name, command, words, options);
  const engine = openEngine({
    env: process.env,
    isShell: true,
    isServer: name === "mcp",
    log: process.env.CROSS_REVIEW_DEBUG ? console.error : undefined,
  });
  try {
    return await command.run(engine, invocation);
  } finally {
    engine.close();
  }
}

function fail(error: unknown): number {
  if (process.argv[2] === "hook") return letAgentStop(error);
  const message =
    error instanceof UserError ? error.message : `Unexpected error: ${messageOf(error)}. Please report it.`;
  process.stderr.write(`cross-review: ${oneLine(message)}\n`);
  if (process.env.CROSS_REVIEW_DEBUG) console.error(error);
  return EXIT.could_not_start;
}

// Until there is a result, no way of ending may read as a verdict: Node's own codes are 0 and 1.
process.exitCode = EXIT.could_not_start;
process.on("uncaughtException", (error) => process.exit(fail(error)));
// A reader that stops early, such as head, changes no verdict.
for (const stream of [process.stdout, process.stderr]) {
  stream.on("error", (error: NodeJS.ErrnoException) => {
    if (error.code !== "EPIPE") throw error;
  });
}

void main(process.argv.slice(2))
  .catch(fail)
  .then((code) => {
    process.exitCode = code;
  });
