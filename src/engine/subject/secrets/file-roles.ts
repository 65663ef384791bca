// What a file's name says of the values in it.

/** How a value without quotes is to be read. In code it is an expression. */
export type Syntax = "settings" | "shell" | "prose" | "code";

const SETTINGS =
  /(^|\/)(\.env[^/]*|\.[\w-]+rc|credentials|config|[^/]*\.(env|ya?ml|ini|cfg|conf|cnf|properties|toml|service|neon))(\.(example|sample|template|dist|j2|tpl))?$/i;
const SHELL = /(^|\/)([^/.]+|(Docker|Container)file[^/]*|[^/]*\.((ba|z|k|fi)?sh|bat|cmd|mk|dockerfile))$/i;
const PROSE = /\.(mdx?|rst|txt|adoc|log|http)$/i;

/** `path` is null for text that is no file. */
export function syntaxOf(path: string | null): Syntax {
  if (path === null || PROSE.test(path)) return "prose";
  if (SETTINGS.test(path)) return "settings";
  return SHELL.test(path) ? "shell" : "code";
}

export function isTranslation(path: string | null): boolean {
  return /(^|\/)(locales?|i18n|l10n|lang|languages|locali[sz]ation|translations?|values-[\w-]+)\/|\.(po|xlf|xliff|arb|strings)$|(^|\/)(messages[\w-]*\.properties|([\w-]+\.)?[a-z]{2}([-_][A-Z]{2})?\.(ya?ml|json))$/.test(
    path ?? "",
  );
}

const EXAMPLES = [
  /(^|[\W_])(tests?|testing|testdata|e2e|fixtures?|mocks?)($|[\W_])|Tests?[./]/,
  // Not Java's com/example, which many a real program keeps.
  /(^|\/)(?<!(com|org|net)\/)(specs?|examples?|samples?|docs?|tests?)\//i,
  /[._-](spec|example|sample|template|dist|stories)(\.\w+)?$|Spec\.\w+$|\.(mdx?|rst|adoc|snap)$|conftest\.py$/,
];

/** Tests, examples and manuals are full of credentials that open nothing. */
export function holdsExamples(path: string): boolean {
  return EXAMPLES.some((pattern) => pattern.test(path));
}
