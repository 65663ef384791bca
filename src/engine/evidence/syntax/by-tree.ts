// An outline from a syntax tree.

import type { Node } from "@vscode/tree-sitter-wasm";
import { yieldToEventLoop } from "../../base/event-loop";
import { gitFunctions } from "./by-layout";
import { type DefinitionKind, extensionOf, type Language } from "./languages";
import type { Definition, Outline } from "./outline";
import { withTree } from "./parser";

const LONGEST_SIGNATURE_LINES = 12;
const NODES_AT_ONCE = 1000;
const LAST_NAME = /[\p{L}_][\p{L}\d_$]*[?!]?(?=\W*$)/u;
/** Nodes that give the function or the type in them its name. */
const NAMING = /^(variable_declarator|public_field_definition|pair|assignment_expression|type_definition)$/;
/** Nodes that hold a definition together with its modifiers or its type. */
const WRAPPING = /^(template_declaration|(field|variable|const|constant|property|event_field)_declaration)$/;
const CONSTRUCTOR = /^(__init__|initialize)$/;
const ANNOTATION = /^\s*(@\w|#\[|\[[A-Z].*\]\s*$)/;

export function outlineByTree(language: Language, path: string, lines: readonly string[]): Promise<Outline | null> {
  const text = lines.join("\n");
  const isComponent = /^(vue|svelte)$/.test(extensionOf(path));
  return withTree(language.grammar, isComponent ? scriptsOf(lines) : text, async ({ rootNode }) => {
    const nodes = (types: string[]): Node[] => rootNode.descendantsOfType(types) as Node[];
    await yieldToEventLoop();
    const code = (await blanked(text, nodes(language.prose))).split("\n");
    const reader = new DefinitionReader(language, path, lines, code);
    for (const [index, node] of nodes(Object.keys(language.kinds)).entries()) {
      if (index % NODES_AT_ONCE === 0) await yieldToEventLoop();
      reader.read(node);
    }
    const lost = language.grammar === "cpp" && rootNode.hasError ? lostFunctions(reader.definitions, code) : [];
    return { code, definitions: [...reader.definitions, ...lost].sort((a, b) => a.line - b.line) };
  });
}

/** A component with spaces in place of its markup. */
function scriptsOf(lines: readonly string[]): string {
  let isScript = false;
  const kept = lines.map((line) => {
    if (/^\s*<\/script/.test(line)) isScript = false;
    const own = isScript ? line : " ".repeat(line.length);
    if (/^\s*<script\b/.test(line) && !line.includes("</script")) isScript = true;
    return own;
  });
  return kept.join("\n");
}

async function blanked(text: string, nodes: Node[]): Promise<string> {
  let [result, done] = ["", 0];
  for (const [index, node] of nodes.entries()) {
    if (index % NODES_AT_ONCE === 0) await yieldToEventLoop();
    if (node.startIndex < done) continue;
    const { startIndex, endIndex } = node;
    const spaces = text.slice(startIndex, endIndex).replace(/[^\n]+/g, (part) => " ".repeat(part.length));
    result += text.slice(done, startIndex) + spaces;
    done = endIndex;
  }
  return result + text.slice(done);
}

/** Macros and #if can hide a C function from the parser. Its braces stand at the margin all the same. */
function lostFunctions(known: Definition[], code: readonly string[]): Definition[] {
  const functions = known.filter(({ kind }) => kind === "function");
  return gitFunctions(code, (line) => /^[\w\s*]*?(\w+)\s*\([^;]*$/.exec(line)?.[1] ?? "").flatMap((found) => {
    if (found.name === "" || functions.some(({ line, end }) => line <= found.line && found.line <= end)) return [];
    const closing = code.slice(found.line, found.end + 1).findIndex((line) => line.startsWith("}"));
    const isPrivate = /^static\s/.test(code[found.line] ?? "");
    return closing === -1 ? [] : { ...found, start: found.line, end: found.line + closing, isPrivate };
  });
}

/** The node that holds a definition's name. In C that lies within its declarators. */
function nameNodeOf(node: Node): Node | null {
  if (node.type === "impl_item") return node.childForFieldName("type");
  if (node.type === "const_element") return node.firstNamedChild;
  const named = node.childForFieldName("name") ?? node.childForFieldName("left") ?? node.childForFieldName("key");
  if (named) return named;
  let inner = node.childForFieldName("declarator");
  while (inner?.type.endsWith("_declarator")) inner = inner.childForFieldName("declarator") ?? inner.lastNamedChild;
  return inner;
}

function namesIn(text: string): { name: string; qualifier: string } {
  const plain = text.length > 200 ? "" : text.replace(/[<[].*[>\]]/s, "");
  const name = LAST_NAME.exec(plain);
  return { name: name?.[0] ?? "", qualifier: LAST_NAME.exec(plain.slice(0, name?.index))?.[0] ?? "" };
}

function lastLineOf({ startPosition, endPosition: { row, column } }: Node): number {
  return column === 0 && row > startPosition.row ? row - 1 : row;
}

/** Takes a file's nodes in their order. */
class DefinitionReader {
  readonly definitions: Definition[] = [];
  /** The definitions around the present node, outermost first. */
  private open: { definition: Definition; endIndex: number }[] = [];

  constructor(
    private readonly language: Language,
    private readonly path: string,
    private readonly lines: readonly string[],
    private readonly code: readonly string[],
  ) {}

  read(node: Node): void {
    this.open = this.open.filter(({ endIndex }) => endIndex > node.startIndex);
    const kind = this.language.kinds[node.type] as DefinitionKind;
    // "class" is also the type of the keyword's node.
    if (!node.isNamed) return;
    if (kind === "value") this.readValue(node);
    else if (kind === "function") this.readFunction(node);
    // "struct point *p" only mentions the type.
    else if (!node.type.endsWith("_specifier") || node.childForFieldName("body")) this.readType(node);
  }

  private readValue(node: Node): void {
    const inner = this.open.at(-1)?.definition;
    if (inner?.kind === "function") {
      const isField = CONSTRUCTOR.test(inner.name) && /^(self\.|@)\w+$/.test(nameNodeOf(node)?.text ?? "");
      if (isField) this.add(node, "value", namesIn(nameNodeOf(node)?.text ?? "").name, { owner: inner.owner });
      return;
    }
    if (node.type === "enum_body") {
      for (const member of node.childrenForFieldName("name")) if (member) this.add(member, "value", member.text);
      return;
    }
    const named = nameNodeOf(node);
    const value = node.childForFieldName("value");
    if (!named || /pattern|list|subscript|attribute|call/.test(named.type)) return;
    if (value && (this.language.kinds[value.type] === "function" || /^require\(/.test(value.text))) return;
    const isPrototype = named.parent?.type === "function_declarator";
    this.add(node, isPrototype ? "function" : "value", namesIn(named.text).name, { isDeclaration: isPrototype });
  }

  private readFunction(node: Node): void {
    const { parent } = node;
    const holder = parent && NAMING.test(parent.type) ? parent : node;
    const isNamed = !/lambda|literal|do_block/.test(node.type);
    const { name, qualifier } = namesIn((isNamed && nameNodeOf(holder)?.text) || "");
    if (name === "" && lastLineOf(node) === node.startPosition.row) return;
    const receiver = namesIn(node.childForFieldName("receiver")?.text ?? "").name;
    const owner = receiver || (/^(|this|self|exports|module|prototype)$/.test(qualifier) ? "" : qualifier);
    const body = node.childForFieldName("body");
    const isDeclaration = body === null && !/^(macro_definition|preproc_function_def|method|do_block)$/.test(node.type);
    this.add(holder, "function", name, { isDeclaration, ...(owner && { owner }) }, body);
  }

  private readType(node: Node): void {
    const { name } = namesIn(nameNodeOf(node)?.text ?? "");
    // The typedef around it stands for a struct without a name.
    if (name === "" && node.parent?.type === "type_definition") return;
    this.add(node, "type", name, { isDeclaration: node.type === "impl_item" }, node.childForFieldName("body"));
  }

  private add(node: Node, kind: DefinitionKind, name: string, own: Partial<Definition> = {}, body?: Node | null): void {
    let whole = node;
    while (whole.parent && WRAPPING.test(whole.parent.type) && this.language.grammar !== "go") whole = whole.parent;
    const [first, end] = [whole.startPosition.row, lastLineOf(whole)];
    const nameLine = nameNodeOf(node)?.startPosition.row ?? first;
    let line = first;
    while (line < nameLine && this.isPreamble(line)) line++;
    let start = first;
    const earliest = (this.open.at(-1)?.definition.line ?? -1) + 1;
    while (start > earliest && this.isPreamble(start - 1)) start--;
    // A body without braces begins on the line below the signature.
    const beforeBody = body && /^(python|ruby)$/.test(this.language.grammar) ? body.previousSibling : null;
    const bodyLine = beforeBody?.endPosition.row ?? body?.startPosition.row ?? (own.isDeclaration ? end : line);
    const signatureEnd = Math.max(line, Math.min(bodyLine, line + LONGEST_SIGNATURE_LINES - 1));
    const around = this.open.map(({ definition }) => definition);
    const holder = around.findLast((outer) => outer.name !== "");
    const saysPrivate = this.language.private?.test(this.code[line] ?? "") === true && !/\.h\w*$/.test(this.path);
    const definition: Definition = {
      ...{ name, kind, start, line, signatureEnd, end, isDeclaration: false },
      owner: holder && holder.kind !== "function" ? holder.name : "",
      isPrivate: saysPrivate || (holder?.kind === "function" && kind !== "value" && !/pair|method/.test(node.type)),
      ...own,
    };
    this.definitions.push(definition);
    this.open.push({ definition, endIndex: node.endIndex });
  }

  /** A comment's line, or an annotation's. */
  private isPreamble(line: number): boolean {
    const code = this.code[line] ?? "";
    return code.trim() === "" ? this.lines[line]?.trim() !== "" : ANNOTATION.test(code) && !/[;{}]\s*$/.test(code);
  }
}
