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

/** Tests, examples and manuals are full of credentials that open nothing. */
export function holdsExamples(path: string): boolean {
  const words = path.replace(/([a-z])([A-Z])/g, "$1 $2");
  return (
    /(^|[\W_])(tests?|testing|testdata|e2e|specs?|fixtures?|mocks?|examples?|samples?|docs?|snap|stories)($|[\W_])/i.test(
      words,
    ) || /\.(mdx?|rst|adoc|template|dist)$/i.test(path)
  );
}
