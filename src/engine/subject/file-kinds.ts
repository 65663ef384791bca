import { isUtf8 } from "node:buffer";
import { posix } from "node:path";
import binaryExtensions from "binary-extensions";
import picomatch from "picomatch";
import { POLICY_FILE } from "../model/policy";
import type { AsideReason, Subject } from "../model/subject";
import { exclusionMatcher } from "./exclusion";

const named = (reason: AsideReason | null, extensions: string): [string, AsideReason | null][] =>
  extensions.split(" ").map((extension) => [extension, reason]);

/** What a file is if its content is binary. Later rows overrule earlier ones. */
const BINARY_KINDS = new Map([
  ...named("binary", binaryExtensions.join(" ").toLowerCase()),
  ...named("binary", "arrow avif avro db gguf heic jxl mo npy npz onnx parquet pb safetensors swp"),
  ...named("binary", "aseprite blend eps exr fbx fig glb h5 hdr heif kra opus otc xcf"),
  ...named("program", "a aar apk appimage class deb dex dll dmg dylib ear egg exe flatpak ipa jar lib msi msp node"),
  ...named("program", "nupkg o pyc pyd pyo rpm scpt so swf vsix war wasm whl xpi"),
  // Macros run when a document is opened, and a pickle runs code when it is loaded.
  ...named("program", "docm dotm potm ppa ppam ppsm pptm xla xlam xlsb xlsm xltm pkl pt"),
  ...named(
    "archive",
    "7z alz ar arj br bz2 bzip2 cab cpio gz gzip img iso lha lz lzh lzma lzo mar pea rar rz s7z shar",
  ),
  ...named("archive", "tar tbz tbz2 tgz tlz txz wim xz z zip zipx zst"),
  ...named("looks binary", "bin lockb"),
  ...named(null, "bak bk"),
]);

/** The first bytes of ELF, Windows, Mach-O, Java and WebAssembly programs, and of scripts. */
const PROGRAM_START = /^(7f454c46|4d5a|c[ef]faedfe|cafebabe|0061736d|2321)/;

const SECRET_NAME =
  /^(\.env([._-].+)?|.+\.env|\.envrc|[._]netrc|\.pgpass|\.pypirc|\.htpasswd|\.git-credentials|credentials(\.json)?|client_secret.*\.json|id_(rsa|dsa|ecdsa|ed25519)(_\w+)?|.+\.(pem|key|p8|p12|pfx|ppk|jks|keystore|kdbx|tfstate))$/;
/** Templates hold no real values, and a program must not escape review by its name. */
const NOT_SECRET_NAME = /(^|[._-])(example|sample|template|dist|defaults)($|\.)|\.([cm]?[jt]sx?|py|rb|php|sh|ps1|go)$/;

const LOCK_NAME =
  /^(package-lock\.json|npm-shrinkwrap\.json|pnpm-lock\.yaml|go(\.work)?\.sum|packages\.lock\.json|package\.resolved|gradle\.lockfile|\.terraform\.lock\.hcl|pylock\.toml|(yarn|bun|deno|cargo|poetry|uv|pdm|pipfile|gemfile|composer|podfile|pubspec|mix|flake|pixi)\.lock)$/;

function nameOf(path: string): string {
  return posix.basename(path).toLowerCase();
}

/** What a file of this name is taken for when its content is binary, or cannot be had. */
export function reasonByName(path: string): AsideReason | null {
  const name = nameOf(path);
  return (name.includes(".") && BINARY_KINDS.get(name.slice(name.lastIndexOf(".") + 1))) || null;
}

export function hasBinaryName(path: string): boolean {
  return reasonByName(path) !== null;
}

export function isLockFile(path: string): boolean {
  return LOCK_NAME.test(nameOf(path));
}

export function isSecretFile(path: string): boolean {
  const name = nameOf(path).replace(/(~|\.(bak|backup|old|orig|save))+$/, "");
  return SECRET_NAME.test(name) && !NOT_SECRET_NAME.test(name);
}

/** Why content is no text for a peer, if so. Only "binary" is harmless, and that takes both the name and the content. */
export function binaryReason(path: string, content: Buffer | string): AsideReason | null {
  const bytes = typeof content === "string" ? Buffer.from(content) : content;
  const byName = reasonByName(path);
  const head = bytes.toString("latin1", 0, 8000);
  const hasControls = /(?![\0\t-\r\x80-\x9f])\p{Cc}/u.test(head.replaceAll("\x1b", ""));
  if (!bytes.includes(0)) {
    const isFormat = head.startsWith("%PDF-") || (!isUtf8(bytes) && (hasControls || !/[ -~]{5}/.test(head)));
    return isFormat ? byName : null;
  }
  if (PROGRAM_START.test(bytes.toString("hex", 0, 4))) return head.startsWith("#!") ? "looks binary" : "program";
  const isTextWithNul = !hasControls && head.includes("\n") && head.split("\0").length - 1 <= head.length / 10;
  return byName === null || (isTextWithNul && isUtf8(bytes)) ? "looks binary" : byName;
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

/** "!glob", and git's own ways to write it. */
const LEAVES_OUT = /^(?:!|:[!^]|:\(exclude\))/;

export function splitPaths(paths: readonly string[]): { only: string[]; without: string[] } {
  return {
    only: paths.filter((glob) => !LEAVES_OUT.test(glob)),
    without: paths.filter((glob) => LEAVES_OUT.test(glob)).map((glob) => glob.replace(LEAVES_OUT, "")),
  };
}

function scopeMatcher({ paths, prefix }: Subject): (path: string) => boolean {
  const typed = (globs: string[]): ((path: string) => boolean) =>
    pathMatcher([...globs.filter((glob) => !/^\.\.?([\\/]|$)/.test(glob)), ...globs.map((glob) => prefix + glob)]);
  const { only, without } = splitPaths(paths);
  const [isWanted, isLeftOut] = [typed(only), typed(without)];
  return (path) => (only.length === 0 || isWanted(path)) && !isLeftOut(path);
}

interface Named {
  path: string;
  oldPath: string | null;
  tracked?: boolean;
}

/** What keeps a file from peers by its names alone. */
export function asideByName(
  subject: Subject,
  exclude: readonly string[],
  withhold: readonly string[] = [],
): (file: Named) => AsideReason | null {
  const inScope = scopeMatcher(subject);
  const [excluded, withheld] = [exclusionMatcher(exclude), exclusionMatcher(withhold)];
  return ({ path, oldPath, tracked }) => {
    const names = oldPath === null ? [path] : [path, oldPath];
    if (!names.some(inScope) || names.every(excluded)) return "excluded";
    if (names.some(excluded)) return "partly excluded";
    const isSecret = names.some(isSecretFile);
    if (isSecret && tracked === false && oldPath === null) return "secret file";
    if (names.some((name) => name !== POLICY_FILE && withheld(name))) return "withheld";
    return isSecret ? "secret file" : null;
  };
}
