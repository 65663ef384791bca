import { posix } from "node:path";
import binaryExtensions from "binary-extensions";
import picomatch from "picomatch";
import type { AsideReason, Subject } from "./model";

const BINARY_EXTENSIONS = new Set([
  ...binaryExtensions,
  ...["arrow", "avif", "avro", "br", "db", "ds_store", "gguf", "heic", "jxl", "lockb", "mo", "node", "npy", "npz"],
  ...["onnx", "parquet", "pb", "pkl", "pt", "safetensors", "sqlite", "sqlite3", "swp", "vsix", "wasm", "zst"],
]);

const SECRET_NAME =
  /^(\.env([._-].+)?|.+\.env|\.envrc|[._]netrc|\.pgpass|\.pypirc|\.htpasswd|\.git-credentials|credentials(\.json)?|client_secret.*\.json|id_(rsa|dsa|ecdsa|ed25519)(_\w+)?|.+\.(pem|key|p8|p12|pfx|ppk|jks|keystore|kdbx|tfstate))$/;
/** Templates hold no real values, and a program must not escape review by its name. */
const NOT_SECRET_NAME = /(^|[._-])(example|sample|template|dist|defaults)($|\.)|\.([cm]?[jt]sx?|py|rb|php|sh|ps1|go)$/;

const LOCK_NAME =
  /^(package-lock\.json|npm-shrinkwrap\.json|pnpm-lock\.yaml|go\.sum|packages\.lock\.json|package\.resolved|gradle\.lockfile|\.terraform\.lock\.hcl|(yarn|bun|deno|cargo|poetry|uv|pdm|pipfile|gemfile|composer|podfile|pubspec|mix|flake|pixi)\.lock)$/;

const DATA_NAME =
  /\.(log(\.\d+)?|out|dump|dmp|har|csv|tsv|jsonl|ndjson|bak|tmp|orig|rej|heapsnapshot|cpuprofile)$|(^|[._-])(dump|backup)([._-].*)?\.(sql|json)$/;

function nameOf(path: string): string {
  return posix.basename(path).toLowerCase();
}

export function hasBinaryName(path: string): boolean {
  const name = nameOf(path);
  return name.includes(".") && BINARY_EXTENSIONS.has(name.slice(name.lastIndexOf(".") + 1));
}

export function isSecretFile(path: string): boolean {
  const name = nameOf(path).replace(/(~|\.(bak|backup|old|orig|save))+$/, "");
  return SECRET_NAME.test(name) && !NOT_SECRET_NAME.test(name);
}

/** Why decoded content is no text for a peer, if so. Only a known binary format is harmless to leave unread. */
export function binaryReason(path: string, text: string): AsideReason | null {
  if (hasBinaryName(path)) return /[\0\uFFFD]/.test(text) ? "binary" : null;
  return text.includes("\0") ? "looks binary" : null;
}

/** Matches a path, all below a folder, or a glob. A glob without a slash matches in every folder, as in git. */
export function pathMatcher(globs: readonly string[]): (path: string) => boolean {
  const literals = globs.map((glob) => posix.normalize(glob.replaceAll("\\", "/")).replace(/^\/|\/$/g, ""));
  if (literals.some((literal) => literal === "." || literal === "")) return () => true;
  const patterns = literals.flatMap((glob) => [
    glob,
    `${glob}/**`,
    ...(/^[^/]*[*?][^/]*$/.test(glob) ? [`**/${glob}`] : []),
  ]);
  const matchesGlob = picomatch(patterns, { dot: true, nonegate: true });
  return (path) => matchesGlob(path) || literals.some((literal) => `${path}/`.startsWith(`${literal}/`));
}

interface Named {
  path: string;
  oldPath: string | null;
  tracked: boolean;
}

/** What a file's name alone sets aside. A renamed file is excluded only if both its names are. */
export function asideByName(subject: Subject, exclude: readonly string[]): (file: Named) => AsideReason | null {
  const globs = subject.paths.filter((glob) => !/^\.\.?([\\/]|$)/.test(glob));
  const fromFolder = subject.paths.map((glob) => subject.prefix + glob);
  const inScope = subject.paths.length === 0 ? () => true : pathMatcher([...globs, ...fromFolder]);
  const excluded = pathMatcher(exclude);
  return ({ path, oldPath, tracked }) => {
    const names = oldPath === null ? [path] : [path, oldPath];
    if (!names.some(inScope) || names.every(excluded)) return "excluded";
    if (names.some(isSecretFile)) return "secret file";
    if (!tracked && DATA_NAME.test(nameOf(path))) return "untracked data";
    return names.every((name) => LOCK_NAME.test(nameOf(name))) ? "lock file" : null;
  };
}
