import hljs from "highlight.js/lib/core";
import bash from "highlight.js/lib/languages/bash";
import cpp from "highlight.js/lib/languages/cpp";
import csharp from "highlight.js/lib/languages/csharp";
import css from "highlight.js/lib/languages/css";
import go from "highlight.js/lib/languages/go";
import java from "highlight.js/lib/languages/java";
import json from "highlight.js/lib/languages/json";
import kotlin from "highlight.js/lib/languages/kotlin";
import php from "highlight.js/lib/languages/php";
import python from "highlight.js/lib/languages/python";
import ruby from "highlight.js/lib/languages/ruby";
import rust from "highlight.js/lib/languages/rust";
import sql from "highlight.js/lib/languages/sql";
import typescript from "highlight.js/lib/languages/typescript";
import xml from "highlight.js/lib/languages/xml";
import yaml from "highlight.js/lib/languages/yaml";

const GRAMMARS = {
  bash,
  cpp,
  csharp,
  css,
  go,
  java,
  json,
  kotlin,
  php,
  python,
  ruby,
  rust,
  sql,
  typescript,
  xml,
  yaml,
};

/** Names that a grammar reads well enough, beyond those that it claims. */
const ALIASES = {
  typescript: ["javascript", "js", "jsx", "mjs", "cjs"],
  cpp: ["c", "h"],
  css: ["scss", "less"],
  xml: ["vue", "svelte"],
};

/** Some grammars take quadratic time on text that was made for it. */
const LONGEST = 5000;

/** Text of one colour. `kind` holds highlight.js's class names. */
export interface Run {
  text: string;
  kind: string;
}

for (const [name, grammar] of Object.entries(GRAMMARS)) hljs.registerLanguage(name, grammar);
for (const [languageName, names] of Object.entries(ALIASES)) hljs.registerAliases(names, { languageName });

function runsIn(node: Node, kind: string): Run[] {
  return node instanceof Text
    ? [{ text: node.data, kind }]
    : [...node.childNodes].flatMap((child) => runsIn(child, node instanceof Element ? node.className : kind));
}

/** `language` is a language's name, or a file's path. */
export function highlight(text: string, language: string): Run[] {
  const name = language.split(".").at(-1) ?? "";
  if (text.length > LONGEST || !hljs.getLanguage(name)) return [{ text, kind: "" }];
  const template = document.createElement("template");
  template.innerHTML = hljs.highlight(text, { language: name, ignoreIllegals: true }).value;
  return runsIn(template.content, "");
}
