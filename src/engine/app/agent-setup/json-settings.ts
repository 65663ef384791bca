// An agent's settings in JSON, with the objects and lists that our entries need made and taken away again.
import type { JSONPath } from "jsonc-parser";
import { UserError } from "../../base/errors";
import { isRecord, parseSettingsFile } from "../../settings/json-file";
import type { Draft } from "./draft";
import { appendTo, hasDoubledKey, hasValue, lineEndOf, removeAt } from "./json-edit";
import type { Receipt } from "./receipt";

const NEW_FILE = "{}\n";

export class JsonSettings {
  constructor(
    private readonly draft: Draft,
    private readonly receipt: Receipt,
  ) {}

  at(path: JSONPath): unknown {
    const top = parseSettingsFile(this.draft.file, this.draft.text ?? "");
    return path.reduce<unknown>((level, part) => (level as Record<string, unknown> | null | undefined)?.[part], top);
  }

  /** Into the object at `path`, or with no `key` into the list there. */
  add(path: readonly string[], key: string | null, value: unknown): void {
    this.make(path, key === null ? [] : {});
    this.draft.text = appendTo(this.textFor([...path]), [...path], key, value);
  }

  /** A value that the file must have, and that goes again with our last entry. */
  ensure(key: string, value: unknown): void {
    if (this.at([key]) !== undefined) return;
    this.add([], key, value);
    this.receipt.add(this.draft.file, key);
  }

  remove(path: JSONPath): void {
    this.draft.text = removeAt(this.textFor(path), path);
  }

  /** Takes away what was made for the way to `path`, as far as it is empty, and then what `ensure` added. */
  prune(path: readonly string[], ensured?: string): void {
    const { draft, receipt } = this;
    const drop = (place: string[]): void => {
      if (!receipt.has(draft.file, place.join("."))) return;
      this.remove(place);
      receipt.remove(draft.file, place.join("."));
    };
    const isEmpty = (value: unknown): boolean => ["{}", "[]"].includes(JSON.stringify(value));
    for (let depth = path.length; depth > 0; depth--)
      if (isEmpty(this.at(path.slice(0, depth)))) drop(path.slice(0, depth));
    if (ensured && this.at([ensured]) !== undefined && Object.keys(this.at(path.slice(0, 1)) ?? {}).length === 0)
      drop([ensured]);
    if (draft.text === NEW_FILE && receipt.has(draft.file, "") && !draft.isLink) {
      draft.text = null;
      receipt.remove(draft.file, "");
    }
  }

  private make(path: readonly string[], empty: object): void {
    const { draft, receipt } = this;
    const value = this.at([...path]);
    if (path.length === 0) {
      if (draft.text === null) receipt.add(draft.file, "");
      const text = draft.text ?? "";
      // A file may be blank, or hold nothing but comments.
      if (!hasValue(text)) draft.text = text + (/[^\n]$/.test(text) ? lineEndOf(text) : "") + NEW_FILE;
    } else if (value === undefined) {
      this.add(path.slice(0, -1), path.at(-1) as string, empty);
      receipt.add(draft.file, path.join("."));
    } else if (Array.isArray(empty) ? !Array.isArray(value) : !isRecord(value)) {
      const kind = Array.isArray(empty) ? "a list" : "an object";
      throw new UserError(
        `"${path.join(".")}" in ${draft.file} is not ${kind}, so nothing was written. Correct the file.`,
      );
    }
  }

  /** Of two equal keys, the first would be edited and the last would count. */
  private textFor(path: JSONPath): string {
    const { file, text } = this.draft;
    if (!hasDoubledKey(text ?? "", path)) return text ?? "";
    throw new UserError(`${file} has a key of "${path.join(".")}" twice, so nothing was written. Correct the file.`);
  }
}
