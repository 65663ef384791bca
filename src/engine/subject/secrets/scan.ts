import { breathe } from "../../breathe";
import { findAssignedSecrets } from "./assignments";
import { findKnownFormats, type SecretSpan } from "./formats";

/**
 * Rules that are left out. The first lets a comment in the scanned text turn scanning off, and the second reads files.
 * Ours replace the others, which would mask a whole URL or miss some keys.
 */
const LEFT_OUT = /-(filter-comments|gcp|basicauth|database-connection-string|privatekey)$/;

export type Scanner = (text: string, path: string | null) => Promise<SecretSpan[]>;

export async function loadScanner(): Promise<Scanner> {
  await breathe();
  const { lintSource, rules, secretLintProfiler } = await import("./secretlint");
  secretLintProfiler.setEnabled(false);
  const config = {
    rules: rules.filter(({ meta }) => !LEFT_OUT.test(meta.id)).map((rule) => ({ id: rule.meta.id, rule })),
  };

  return async (text, path) => {
    const source = { content: text, filePath: "text", contentType: "text" } as const;
    const { messages } = await lintSource({ source, options: { config, noPhysicFilePath: true } });
    const found = messages.flatMap(({ ruleId, range, data }) =>
      Object.values(data ?? {}).flatMap((value: unknown) => {
        // Some rules start their range at the variable's name, so the value is looked for from there.
        const start = typeof value === "string" && /^[^\s"'(]{16,}$/.test(value) ? text.indexOf(value, range[0]) : -1;
        const kind = `${ruleId.replace("@secretlint/secretlint-rule-", "")} credential`;
        return start === -1 ? [] : [{ start, end: start + (value as string).length, kind, certain: true }];
      }),
    );
    return [...found, ...findKnownFormats(text), ...findAssignedSecrets(text, path)];
  };
}
