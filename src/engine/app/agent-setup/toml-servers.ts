// Our server in Codex's config.toml. Its table is added and removed as text, and the parser says whether that was all.
import { isDeepStrictEqual } from "node:util";
import { parse, TomlError } from "smol-toml";
import { UserError } from "../../base/errors";
import { SERVER_NAME, serverTable } from "./agents";
import type { Draft } from "./draft";
import { lineEndOf } from "./json-edit";
import type { Receipt } from "./receipt";

const OUR_HEADER = `[ \\t]*\\[[ \\t]*mcp_servers[ \\t]*\\.[ \\t]*(["']?)${SERVER_NAME}\\1[ \\t]*[.\\]].*`;
/** With the blank line before it, and up to its last value: comments after that belong to the next table. */
const OUR_TABLE = new RegExp(
  `(?:(?<![^\\n])\\r?\\n)?(?<![^\\n])${OUR_HEADER}(?:(?:\\r?\\n[ \\t]*(?:#.*)?)*\\r?\\n[ \\t]*[^\\s#[].*)*(?:\\r?\\n)?`,
  "g",
);
const NO_LAST_LINE_END = "no last line end";

/** Our server, and everything else. */
function split(text: string): { ours: unknown; rest: unknown } {
  const { mcp_servers: servers = {}, ...others } = parse(text, { integersAsBigInt: "asNeeded" });
  const { [SERVER_NAME]: ours, ...otherServers } = servers as Record<string, unknown>;
  return { ours, rest: [others, otherServers] };
}

export class TomlServers {
  readonly ours: unknown;
  private readonly rest: unknown;

  constructor(
    private readonly draft: Draft,
    private readonly receipt: Receipt,
  ) {
    try {
      ({ ours: this.ours, rest: this.rest } = split(draft.text ?? ""));
    } catch (error) {
      if (!(error instanceof TomlError)) throw error;
      throw new UserError(`${draft.file} is not valid TOML on line ${error.line}. Correct the file.`);
    }
  }

  add(server: Record<string, unknown>): void {
    const { file, text } = this.draft;
    const isUnended = /[^\n]$/.test(text ?? "");
    if (text === null || isUnended) this.receipt.add(file, text === null ? "" : NO_LAST_LINE_END);
    const added = `${isUnended ? "\n" : ""}${text ? "\n" : ""}${serverTable(server)}`;
    this.become((text ?? "") + added.replaceAll("\n", lineEndOf(text ?? "")), true);
  }

  remove(): void {
    const { draft, receipt } = this;
    const left = (draft.text ?? "").replace(OUR_TABLE, "");
    const wasLast = draft.text?.startsWith(left) === true;
    this.become(wasLast && receipt.has(draft.file, NO_LAST_LINE_END) ? left.replace(/\r?\n$/, "") : left, false);
    if (left === "" && receipt.has(draft.file, "") && !draft.isLink) draft.text = null;
    for (const part of ["", NO_LAST_LINE_END]) receipt.remove(draft.file, part);
  }

  private become(text: string, hasOurs: boolean): void {
    let isSound = false;
    try {
      const { ours, rest } = split(text);
      isSound = (ours !== undefined) === hasOurs && isDeepStrictEqual(rest, this.rest);
    } catch {
      // As when mcp_servers is an inline table.
    }
    if (!isSound)
      throw new UserError(
        `${this.draft.file} lists its servers in a form that cannot be edited safely, so nothing was written. Give each a table of its own, as [mcp_servers.name].`,
      );
    this.draft.text = text;
  }
}
