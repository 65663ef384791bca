// Names in lines of text, for when there is no outline yet.

const LETTER = "[\\p{L}\\d_]";
const KEYWORDS =
  "function|func?|fn|def|sub|proc|class|struct|union|enum|interface|trait|type|record|module|object|define|macro_rules!|const|static|let|va[lr]|case";

export function escaped(text: string): string {
  return text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
}

/** Matches any of these as a whole word. */
export function wordPattern(words: readonly string[], flags = ""): RegExp {
  return new RegExp(`(?<!${LETTER})(?:${words.map(escaped).join("|")})(?!${LETTER})`, `u${flags}`);
}

/** How much a line looks like the definition of a name: 2, 1 or 0. It only decides which files are parsed. */
export function definitionLikeness(name: string): (line: string) => number {
  const word = `${escaped(name)}(?!\\w)`;
  const sure = new RegExp(`\\b(?:${KEYWORDS})\\s+(?:\\([^)]*\\)\\s*|[\\w.]+[.:]|[*&])?${word}(?!\\s*\\*)`);
  const typed = new RegExp(
    `^\\s*(?!return|await|new|else|throw|yield|if|import|use|from|go|defer)[\\w@][\\w<>[\\],.?*&:\\s]*[\\s*&:]\\$?${word}\\s*(?:[(<[;={]|$)`,
  );
  const bare = new RegExp(
    `^\\s*(?:\\}\\s*|[\\w.]+\\.|[@#])?${word}\\s*(?:\\??:|=(?!=)|[,;]?\\s*$|[(<][^;]*$|\\s[\\w*[])`,
  );
  return (line) => (sure.test(line) ? 2 : typed.test(line) ? (/;\s*$/.test(line) ? 1 : 2) : Number(bare.test(line)));
}

const IMPORT =
  /^\s*(?:import\b|from\s.*\bimport\b|export\s.*\bfrom\b|\} from\b|(?:pub\S* )?use\s|using\s[^(]*;|#\s*include\b|require|(?:\w+ )?"[\w./-]+"$)|\brequire\(/;

export function isImport(line: string): boolean {
  return IMPORT.test(line);
}

/** A name of several words is seldom given to two things. */
export function isDistinctive(name: string): boolean {
  return name.length >= 8 && /[a-z\d][A-Z]|[A-Za-z\d]_+[A-Za-z]/.test(name);
}
