// What the syntax trees of each language call a definition, and how its names are scoped.

import { posix } from "node:path";

/** A value is a constant, a variable, a field, a macro or an enum's member. */
export type DefinitionKind = "function" | "type" | "value";

export interface Language {
  /** The name of its tree-sitter grammar. */
  grammar: string;
  /** Of all the files that can use each other's names. */
  extensions: string[];
  /** By the type of the node. */
  kinds: Record<string, DefinitionKind>;
  /** Nodes that are not code: comments, and what stands between quotes. */
  prose: string[];
  /** A method calls another of its class by the bare name. */
  hasImplicitThis?: boolean;
  /** Files of one folder use each other's names without an import. */
  sharesFolder?: boolean;
  /** What a signature says to keep a definition to its own file. */
  private?: RegExp;
}

const words = (text: string): string[] => text.trim().split(/\s+/);

function kinds(functions: string, types: string, values: string): Language["kinds"] {
  const named = (kind: DefinitionKind, nodes: string) => words(nodes).map((node) => [node, kind]);
  return Object.fromEntries([...named("function", functions), ...named("type", types), ...named("value", values)]);
}

const SCRIPT: Language = {
  grammar: "tsx",
  extensions: words("ts mts cts tsx js mjs cjs jsx vue svelte"),
  kinds: kinds(
    `function_declaration generator_function_declaration function_signature method_definition method_signature
     abstract_method_signature arrow_function function_expression generator_function`,
    "class_declaration abstract_class_declaration interface_declaration type_alias_declaration enum_declaration",
    "variable_declarator public_field_definition property_signature enum_assignment enum_body",
  ),
  prose: words("comment string_fragment regex_pattern jsx_text"),
  private: /\bprivate\s/,
};

/** `<T>value` is a cast here, and markup in the other files. */
const TYPESCRIPT: Language = {
  ...SCRIPT,
  grammar: "typescript",
  prose: words("comment string_fragment regex_pattern"),
};

const OTHERS: Language[] = [
  {
    grammar: "python",
    extensions: words("py pyi"),
    kinds: kinds("function_definition", "class_definition", "assignment"),
    prose: words("comment string_content"),
  },
  {
    grammar: "go",
    extensions: ["go"],
    kinds: kinds(
      "function_declaration method_declaration method_elem func_literal",
      "type_spec type_alias",
      "const_spec var_spec field_declaration",
    ),
    prose: words("comment interpreted_string_literal_content raw_string_literal_content"),
    sharesFolder: true,
  },
  {
    grammar: "rust",
    extensions: ["rs"],
    kinds: kinds(
      "function_item function_signature_item macro_definition",
      "struct_item enum_item union_item trait_item type_item impl_item",
      "const_item static_item field_declaration enum_variant",
    ),
    prose: words("line_comment block_comment string_content"),
  },
  {
    grammar: "java",
    extensions: ["java"],
    kinds: kinds(
      "method_declaration constructor_declaration compact_constructor_declaration static_initializer lambda_expression",
      "class_declaration interface_declaration enum_declaration record_declaration annotation_type_declaration",
      "variable_declarator enum_constant annotation_type_element_declaration",
    ),
    prose: words("line_comment block_comment string_fragment multiline_string_fragment"),
    hasImplicitThis: true,
    sharesFolder: true,
    private: /\bprivate\s/,
  },
  {
    // It reads C too.
    grammar: "cpp",
    extensions: words("c h cc cpp cxx hh hpp hxx inl"),
    kinds: kinds(
      "function_definition preproc_function_def lambda_expression",
      "struct_specifier class_specifier union_specifier enum_specifier type_definition alias_declaration",
      "preproc_def declaration field_declaration enumerator",
    ),
    prose: words("comment string_content raw_string_content"),
    hasImplicitThis: true,
    private: /^static\s/,
  },
  {
    grammar: "c-sharp",
    extensions: ["cs"],
    kinds: kinds(
      `method_declaration constructor_declaration destructor_declaration operator_declaration indexer_declaration
       local_function_statement lambda_expression`,
      `class_declaration interface_declaration struct_declaration enum_declaration record_declaration
       delegate_declaration`,
      "variable_declarator property_declaration event_declaration enum_member_declaration",
    ),
    prose: words("comment string_literal_content string_content verbatim_string_literal raw_string_content"),
    hasImplicitThis: true,
    sharesFolder: true,
    private: /\bprivate\s(?!set\b|protected\b)/,
  },
  {
    grammar: "php",
    extensions: ["php"],
    kinds: kinds(
      "function_definition method_declaration anonymous_function",
      "class_declaration interface_declaration trait_declaration enum_declaration",
      "const_element property_element property_promotion_parameter enum_case",
    ),
    prose: words("comment string_content"),
    sharesFolder: true,
    private: /\bprivate\s/,
  },
  {
    grammar: "ruby",
    extensions: words("rb rake"),
    kinds: kinds("method singleton_method do_block", "class module", "assignment"),
    prose: words("comment string_content heredoc_content"),
    hasImplicitThis: true,
    sharesFolder: true,
  },
];

export function extensionOf(path: string): string {
  return posix.extname(path).slice(1).toLowerCase();
}

/** Null for a language that has no grammar here. */
export function languageOf(path: string): Language | null {
  const extension = extensionOf(path);
  if (/^[mc]?ts$/.test(extension)) return TYPESCRIPT;
  return [SCRIPT, ...OTHERS].find(({ extensions }) => extensions.includes(extension)) ?? null;
}

const NOT_CODE =
  /^(|mdx?|markdown|rst|adoc|txt|jsonc?|jsonl|ya?ml|toml|ini|cfg|conf|properties|xml|svg|html?|s?css|less|csv|tsv|lock|sum|mod|snap|log|po|map|ipynb|patch|diff|\w+proj)$/;

/** The extensions of the files that can use this one's names. Prose and data have none. */
export function kindredExtensions(path: string): string[] {
  return languageOf(path)?.extensions ?? (NOT_CODE.test(extensionOf(path)) ? [] : [extensionOf(path)]);
}
