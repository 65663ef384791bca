import { yieldToEventLoop } from "../../base/event-loop";
import { isSecretFile } from "../file-kinds";
import { findAssignedSecrets } from "./assignments";
import { findKnownFormats } from "./formats";
import { findLogins } from "./logins";
import { findEveryValue } from "./secret-files";
import type { SecretSpan } from "./span";
import { findInTables } from "./tables";
import { isMadeUp } from "./values";

/**
 * Rules that are left out. The first lets a comment in the scanned text turn scanning off, and the second reads files.
 * Ours replace the others, which would mask a whole URL or miss some keys.
 */
const LEFT_OUT = /-(filter-comments|gcp|basicauth|database-connection-string|privatekey)$/;

/** Secretlint compares each of its results with every other, so it gets a long text in pieces of whole lines. */
const PIECE = 20_000;

export type Scanner = (text: string, path: string | null) => Promise<SecretSpan[]>;

export async function loadScanner(): Promise<Scanner> {
  await yieldToEventLoop();
  const { lintSource, rules, secretLintProfiler } = await import("./secretlint");
  secretLintProfiler.setEnabled(false);
  const config = {
    rules: rules.filter(({ meta }) => !LEFT_OUT.test(meta.id)).map((rule) => ({ id: rule.meta.id, rule })),
  };

  async function findIssued(text: string, offset: number): Promise<SecretSpan[]> {
    const source = { content: text, filePath: "text", contentType: "text" } as const;
    const { messages } = await lintSource({ source, options: { config, noPhysicFilePath: true } });
    return messages.flatMap(({ ruleId, range, data }) =>
      Object.values(data ?? {}).flatMap((value: unknown): SecretSpan[] => {
        if (typeof value !== "string" || !/^[^\s"'(]{16,}$/.test(value)) return [];
        // Some rules start their range at the variable's name, so the value is looked for from there.
        const at = text.indexOf(value, range[0]);
        const kind = `${ruleId.replace("@secretlint/secretlint-rule-", "")} credential`;
        const evidence = isMadeUp(value) ? "possible" : "issued";
        return at === -1 ? [] : [{ start: offset + at, end: offset + at + value.length, kind, evidence }];
      }),
    );
  }

  return async (text, path) => {
    const issued: SecretSpan[][] = [];
    for (let start = 0, end = 0; start < text.length; start = end) {
      end = text.indexOf("\n", start + PIECE) + 1 || text.length;
      issued.push(await findIssued(text.slice(start, end), start));
    }
    return [
      ...issued.flat(),
      ...findKnownFormats(text),
      ...findLogins(text),
      ...findInTables(text),
      ...findAssignedSecrets(text, path),
      ...(path !== null && isSecretFile(path) ? findEveryValue(text, path) : []),
    ];
  };
}
