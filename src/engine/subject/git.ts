import { spawn } from "node:child_process";
import { devNull } from "node:os";
import { dirname, resolve } from "node:path";
import { codeOf, messageOf, UserError } from "../base/errors";

export interface GitProgram {
  path: string;
  /** The user's environment, less the API keys. */
  env: NodeJS.ProcessEnv;
  /** For its fetches. */
  settings?: Setting[];
}

interface Exit {
  code: number | null;
  stdout: Buffer;
  stderr: string;
}

type Setting = [name: string, value: string];

/** Only plumbing commands are used, and these are the settings that plumbing still obeys. */
const NEUTRAL_SETTINGS: Setting[] = [
  ["core.fsmonitor", "false"],
  ["core.untrackedCache", "false"],
  ["core.checkStat", "default"],
  ["core.trustctime", "true"],
  ["core.safecrlf", "false"],
  ["log.showSignature", "false"],
];
/** Writing an index, even a scratch one, would run a hook, and could leave a shared index in the repository. */
const SCRATCH_SETTINGS: Setting[] = [
  ["core.hooksPath", devNull],
  ["core.splitIndex", "false"],
];

/** A fetch writes its own refs and their objects, and starts nothing else. */
const FETCH_SETTINGS: Setting[] = [
  ["core.hooksPath", devNull],
  ["gc.auto", "0"],
  ["maintenance.auto", "false"],
];
const FETCH_FLAGS = [
  "--quiet",
  "--no-tags",
  "--no-prune",
  "--no-recurse-submodules",
  "--no-write-fetch-head",
  "--refmap=",
];

function run(
  program: GitProgram,
  folder: string,
  settings: Setting[],
  args: string[],
  input = "",
  mostBytes = Number.POSITIVE_INFINITY,
): Promise<Exit> {
  const env: NodeJS.ProcessEnv = {
    ...program.env,
    GIT_OPTIONAL_LOCKS: "0",
    GIT_NO_REPLACE_OBJECTS: "1",
    GIT_TERMINAL_PROMPT: "0",
    LC_ALL: "C",
  };
  // Unlike -c, these variables can name a filter that has "=" in its name.
  let index = Number(env.GIT_CONFIG_COUNT ?? 0);
  for (const [name, value] of settings) {
    env[`GIT_CONFIG_KEY_${index}`] = name;
    env[`GIT_CONFIG_VALUE_${index++}`] = value;
  }
  env.GIT_CONFIG_COUNT = String(index);
  // Git older than 2.31 reads only -c.
  const flags = settings.filter(([name]) => !name.includes("=")).flatMap(([name, value]) => ["-c", `${name}=${value}`]);

  return new Promise((done, fail) => {
    // Windows looks for a program in the working folder first, so that is never the repository.
    const cwd = dirname(process.execPath);
    const child = spawn(program.path, ["-C", folder, ...flags, ...args], { cwd, env, windowsHide: true });
    const stdout: Buffer[] = [];
    let stderr = "";
    let bytes = 0;
    child.stdout.on("data", (chunk: Buffer) => {
      stdout.push(chunk);
      bytes += chunk.length;
      // Git ends when nobody reads it.
      if (bytes >= mostBytes) child.stdout.destroy();
    });
    child.stderr.on("data", (chunk: Buffer) => {
      stderr += chunk;
    });
    child.on("error", (error) => {
      const cause = codeOf(error) === "ENOENT" ? "was not found" : `could not start (${messageOf(error)})`;
      fail(new UserError(`Git ${cause}. Install git and put it on the PATH.`));
    });
    child.on("close", (code) => done({ code, stdout: Buffer.concat(stdout), stderr }));
    // Git may exit without reading its input; its exit code tells the rest.
    child.stdin.on("error", () => {});
    child.stdin.end(input);
  });
}

export interface Repository {
  root: string;
  /** The folder that was opened, relative to the root. */
  prefix: string;
  /** Where git keeps this working tree's HEAD and index. */
  gitFolder: string;
  shallow: boolean;
  /** The clean and smudge filters that are configured. They are all turned off. */
  filters: string[];
  /** The objects that have been read. They never change, and each start of git costs milliseconds. */
  objects: Map<string, Buffer>;
  /** Standard output; a failure is a UserError. */
  bytes(args: string[], input?: string): Promise<Buffer>;
  /** The NUL-separated fields of standard output. */
  fields(args: string[], input?: string): Promise<string[]>;
  /** The trimmed answer to a question that git answers "no" to by failing. What a ref names is asked only once. */
  ask(args: string[]): Promise<string | null>;
  /** The output of a search, which may find nothing, up to a size. */
  matches(args: string[], mostBytes: number): Promise<Buffer>;
  /** As `fields`, with this file in place of the user's index. */
  withIndex(file: string, args: string[], input?: string): Promise<string[]>;
  fetch(remote: string, refspecs: string[], flags: string[]): Promise<void>;
}

export async function openRepository(program: GitProgram, folder: string): Promise<Repository> {
  const [place, filterKeys] = await Promise.all([
    run(
      program,
      folder,
      [],
      ["rev-parse", "--show-toplevel", "--show-prefix", "--is-shallow-repository", "--absolute-git-dir"],
    ),
    run(program, folder, [], ["config", "-z", "--name-only", "--get-regexp", "^filter\\."]),
  ]);
  if (place.code !== 0) throw new UserError(whyNoRepository(folder, place.stderr));
  const [top = "", prefix = "", shallow, gitFolder = ""] = place.stdout.toString().split("\n");
  const root = resolve(top);
  const filters = [...new Set(nulFields(filterKeys.stdout).map((key) => key.slice(7, key.lastIndexOf("."))))];
  const settings = filters.reduce<Setting[]>(
    (all, name) =>
      all.concat([
        [`filter.${name}.clean`, ""],
        [`filter.${name}.process`, ""],
        [`filter.${name}.required`, "false"],
      ]),
    NEUTRAL_SETTINGS,
  );

  const refs = new Map<string, Promise<string | null>>();
  const bytes = async (args: string[], input?: string): Promise<Buffer> =>
    outputOf(args, await run(program, root, settings, args, input));

  return {
    root,
    prefix,
    gitFolder,
    shallow: shallow === "true",
    filters,
    objects: new Map(),
    bytes,
    fields: async (args, input) => nulFields(await bytes(args, input)),
    ask(args) {
      const question = args.join("\0");
      const answer =
        refs.get(question) ??
        run(program, root, settings, args).then(({ code, stdout }) => (code === 0 ? stdout.toString().trim() : null));
      if (args[0] === "rev-parse" || args[0] === "symbolic-ref") refs.set(question, answer);
      return answer;
    },
    async matches(args, mostBytes) {
      const exit = await run(program, root, settings, args, "", mostBytes);
      const isSound = exit.code === 1 || exit.stdout.length >= mostBytes;
      return isSound ? exit.stdout.subarray(0, mostBytes) : outputOf(args, exit);
    },
    async withIndex(file, args, input) {
      const scratch = { ...program, env: { ...program.env, GIT_INDEX_FILE: file } };
      return nulFields(outputOf(args, await run(scratch, root, [...settings, ...SCRATCH_SETTINGS], args, input)));
    },
    async fetch(remote, refspecs, flags) {
      const all = [...settings, ...FETCH_SETTINGS, ...(program.settings ?? [])];
      const args = ["fetch", ...FETCH_FLAGS, ...flags, "--", remote, ...refspecs];
      const { code, stderr } = await run(program, root, all, args);
      refs.clear();
      if (code === 0) return;
      const cause = firstLine(stderr).replace(/\.$/, "");
      throw new UserError(`Git could not fetch from ${remote}: ${cause}. Check that git fetch ${remote} works.`);
    },
  };
}

function outputOf([command]: string[], { code, stdout, stderr }: Exit): Buffer {
  if (code === 0) return stdout;
  throw new UserError(`git ${command} failed: ${firstLine(stderr)}. Check the repository with git status.`);
}

function nulFields(output: Buffer): string[] {
  return output.toString().split("\0").slice(0, -1);
}

function firstLine(stderr: string): string {
  return (stderr.trim().split("\n")[0] ?? "").replace(/^(fatal|error): /, "");
}

function whyNoRepository(folder: string, stderr: string): string {
  if (stderr.includes("cannot change to")) return `There is no folder ${folder}. Name a git repository with --repo.`;
  if (stderr.includes("dubious ownership")) {
    return `Git does not trust ${folder}, which another user owns. Add it to git's safe.directory setting.`;
  }
  if (/not a git repository|must be run in a work tree/.test(stderr)) {
    return `${folder} is not in a git repository's working tree. Open one, or name it with --repo.`;
  }
  return `Git could not open ${folder}: ${firstLine(stderr)}. Check it with git status.`;
}

export async function gitVersion(program: GitProgram): Promise<string> {
  return (await run(program, ".", [], ["--version"])).stdout.toString().trim();
}
