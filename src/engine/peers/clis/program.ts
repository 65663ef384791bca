// Finding and running an agent CLI: without a shell, in an empty folder, and with none of the user's keys.
import { spawn } from "node:child_process";
import { existsSync, statSync } from "node:fs";
import { link, mkdir, mkdtemp, rm, symlink, writeFile } from "node:fs/promises";
import { homedir, tmpdir } from "node:os";
import { delimiter, dirname, isAbsolute, join, resolve } from "node:path";
import { fileProblem, messageOf } from "../../base/errors";
import { OWN_GROUP, superviseTree } from "../../base/processes";
import type { CliEntry } from "../../model/catalog";
import { PeerError } from "../../model/problem";

/** An inherited API key or base URL would turn a subscription call into a billed one, so only these are passed on. */
const INHERITED =
  /^(PATH|PATHEXT|HOME|USER|USERNAME|LOGNAME|USERPROFILE|HOMEDRIVE|HOMEPATH|APPDATA|LOCALAPPDATA|PROGRAMDATA|PROGRAMFILES.*|SYSTEMROOT|SYSTEMDRIVE|WINDIR|COMSPEC|LANG|LC_\w+|TZ|TMPDIR|TEMP|TMP|XDG_\w+|DBUS_SESSION_BUS_ADDRESS|(HTTPS?|ALL|NO)_PROXY|NODE_EXTRA_CA_CERTS|SSL_CERT_(FILE|DIR))$/i;
const LONGEST_OUTPUT = 20_000_000;

export interface Program {
  file: string;
  env: NodeJS.ProcessEnv;
}

/** `named` is the user's own path to it. */
export function findProgram(entry: CliEntry, named: string | null, env: NodeJS.ProcessEnv): Program | null {
  const path = Object.entries(env).find(([name]) => name.toUpperCase() === "PATH")?.[1] ?? "";
  // A relative folder would let a repository supply the program.
  const folders = path.split(delimiter).filter((folder) => isAbsolute(folder));
  // On Windows npm installs a .cmd, which only a shell can start, beside the package that it starts.
  const names =
    process.platform === "win32"
      ? [`${entry.program}.exe`, ...(entry.npmFile ? [join("node_modules", entry.npmFile)] : [])]
      : [entry.program];
  const candidates = named === null ? folders.flatMap((folder) => names.map((name) => join(folder, name))) : [named];
  const file = candidates.find((candidate) => existsSync(candidate) && statSync(candidate).isFile());
  const inherited = Object.entries(env).filter(([name]) => INHERITED.test(name) || entry.variables.includes(name));
  return file === undefined ? null : { file, env: Object.fromEntries(inherited) };
}

export interface Invocation {
  args: string[];
  /** The program is a command line, for the system's shell. */
  shell?: boolean;
  cwd: string;
  env?: Record<string, string>;
  input?: string;
  signal: AbortSignal;
  /** Gets each line of stdout that is a JSON object. If it throws, the program is ended. */
  onEvent?(event: never): void;
  /** Gets each line of stderr. If it throws, the program is ended. */
  onLog?(line: string): void;
}

export interface Exit {
  code: number | null;
  stdout: string;
  stderr: string;
}

export function runProgram(
  program: Program,
  { args, shell, cwd, env, input = "", signal, onEvent, onLog }: Invocation,
): Promise<Exit> {
  signal.throwIfAborted();
  const isScript = !shell && /\.[cm]?js$/.test(program.file);
  const child = spawn(isScript ? process.execPath : program.file, isScript ? [program.file, ...args] : args, {
    cwd,
    shell,
    // In the editor, our own executable is Electron.
    env: { ...program.env, ...env, ...(isScript && { ELECTRON_RUN_AS_NODE: "1" }) },
    ...OWN_GROUP,
  });
  const stop = new AbortController();
  const cancel = (): void => stop.abort(signal.reason);
  signal.addEventListener("abort", cancel);
  superviseTree(child, stop.signal);

  const exit: Exit = { code: null, stdout: "", stderr: "" };
  const read = { stdout: 0, stderr: 0 };
  const readLines = (name: keyof typeof read, upTo: number): void => {
    const lines = exit[name].slice(read[name], upTo).split("\n");
    read[name] = upTo;
    if (stop.signal.aborted) return;
    try {
      if (name === "stderr") for (const line of lines) onLog?.(line);
      else for (const event of lines.map(parseObject)) if (event) onEvent?.(event as never);
    } catch (error) {
      stop.abort(error);
    }
  };
  for (const name of ["stdout", "stderr"] as const) {
    child[name].setEncoding("utf8").on("data", (text: string) => {
      exit[name] += text;
      if (exit[name].length > LONGEST_OUTPUT)
        stop.abort(new PeerError("unreadable", "printed more than any reply takes"));
      else if (text.includes("\n")) readLines(name, exit[name].lastIndexOf("\n") + 1);
    });
  }
  child.on("error", (error) => stop.abort(new PeerError("model", `could not be started (${messageOf(error)})`)));
  // It may exit without reading; its output tells why.
  child.stdin.on("error", () => {}).end(input);
  return new Promise((fulfil, reject) => {
    child.on("close", (code) => {
      signal.removeEventListener("abort", cancel);
      readLines("stderr", exit.stderr.length);
      readLines("stdout", exit.stdout.length);
      if (stop.signal.aborted) reject(stop.signal.reason);
      else fulfil({ ...exit, code });
    });
  });
}

export function parseObject(text: string): object | null {
  try {
    return text.trimStart().startsWith("{") ? JSON.parse(text) : null;
  } catch {
    return null;
  }
}

/** Runs `work` in a new, empty folder. `files` lie beside that folder, out of the program's sight, unless they start with "work/". */
export async function inEmptyFolder<T>(
  files: Record<string, string>,
  work: (cwd: string, pathOf: (name: string) => string) => Promise<T>,
): Promise<T> {
  const top = await mkdtemp(join(tmpdir(), "cross-review-seat-"));
  try {
    await mkdir(join(top, "work"));
    for (const [name, content] of Object.entries(files)) {
      await mkdir(dirname(join(top, name)), { recursive: true });
      await writeFile(join(top, name), content);
    }
    return await work(join(top, "work"), (name) => join(top, name));
  } finally {
    await rm(top, { recursive: true, force: true, maxRetries: 3 }).catch(() => {});
  }
}

export function userHome({ env }: Program): string {
  return (process.platform === "win32" ? env.USERPROFILE : env.HOME) || homedir();
}

/**
 * Makes `into` a home that has only these files of the CLI's own, since no switch keeps the user's global instructions
 * out of a prompt. They are links: a login is not read here, and one that the CLI renews stays renewed.
 */
export async function linkHome(home: string, into: string, names: string[]): Promise<string> {
  // On Windows a symbolic link takes a privilege.
  const makeLink = process.platform === "win32" ? link : symlink;
  for (const name of names) {
    await mkdir(dirname(join(into, name)), { recursive: true });
    if (!existsSync(join(home, name))) continue;
    await makeLink(resolve(home, name), join(into, name)).catch((error) => {
      throw new PeerError(
        "rejected",
        `could not be started apart from your global instructions (${fileProblem(error)})`,
      );
    });
  }
  return into;
}
