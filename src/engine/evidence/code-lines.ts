// What of a line is code. Only where the language is known: "//" divides in Python, and "#" heads a section in Markdown.
import { withPlainMasks } from "../subject/secrets/mask";

const SLASH_COMMENTS = /\.([cm]?[jt]sx?|java|kts?|cs|go|rs|swift|dart|php|c|cc|cpp|cxx|h|hpp|proto)$/i;
const HASH_COMMENTS = /\.(pyi?|rb|sh|bash|ya?ml|toml|tf|r|exs?)$/i;
const PROSE = /\.(mdx?|markdown|rst|adoc)$|(^|\/)(readme|changelog)(\.txt)?$/i;
const STRING = /"(?:\\.|[^"\\])*"?|'(?:\\.|[^'\\])*'?|`(?:\\.|[^`\\])*`?/.source;
const STRING_OR_SLASHES = new RegExp(`(${STRING})|(?:^|\\s)//.*`, "g");
const STRING_OR_HASH = new RegExp(`(${STRING})|(?:^|\\s)#.*`, "g");
const LONGEST_LINE = 2000;

export function isProse(path: string): boolean {
  return PROSE.test(path);
}

export function withoutComment(path: string, line: string): string {
  const pattern = SLASH_COMMENTS.test(path) ? STRING_OR_SLASHES : HASH_COMMENTS.test(path) && STRING_OR_HASH;
  return pattern && line.length <= LONGEST_LINE ? line.replace(pattern, "$1") : line;
}

/** Without a comment after its code, and without its indentation where that means nothing. */
export function codeOf(path: string, line: string): string {
  const code = withPlainMasks(withoutComment(path, line).trimEnd() || line.trimEnd());
  return SLASH_COMMENTS.test(path) ? code.trimStart() : code;
}
