// Who a program is, by the token that the user gave it.
import { randomBytes, timingSafeEqual } from "node:crypto";
import { existsSync, linkSync, mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { decodeText, sha256 } from "../../base/bytes";
import { codeOf, fileProblem, UserError } from "../../base/errors";
import { PEER_IDS } from "../../model/catalog";
import { isRecord, parseSettingsFile } from "../../settings/json-file";

export const IDENTITIES = [...PEER_IDS, "operator"] as const;
export type Identity = (typeof IDENTITIES)[number];

export class Tokens {
  constructor(readonly file: string) {}

  /** Of two first starts at once, one's tokens stand. */
  ensure(): void {
    if (!existsSync(this.file)) this.write(linkSync);
  }

  /** Null for a token that is nobody's. */
  identityOf(token: string): Identity | null {
    this.ensure();
    const { tokens } = parseSettingsFile(this.file, decodeText(readFileSync(this.file)));
    const isIts = (known: unknown): boolean =>
      typeof known === "string" &&
      known !== "" &&
      timingSafeEqual(Buffer.from(sha256(known)), Buffer.from(sha256(token.trim())));
    return IDENTITIES.find((identity) => isRecord(tokens) && isIts(tokens[identity])) ?? null;
  }

  /** Returns what tells the new tokens apart, and never the tokens. */
  regenerate(): { generatedAt: string; fingerprints: Record<string, string> } {
    return this.write(renameSync);
  }

  private write(place: (draft: string, file: string) => void): ReturnType<Tokens["regenerate"]> {
    const tokens = IDENTITIES.map((identity) => [identity, randomBytes(32).toString("hex")] as const);
    const generatedAt = new Date().toISOString();
    const draft = `${this.file}.${process.pid}.tmp`;
    try {
      mkdirSync(dirname(this.file), { recursive: true, mode: 0o700 });
      writeFileSync(
        draft,
        `${JSON.stringify({ version: 2, generated_at: generatedAt, tokens: Object.fromEntries(tokens) }, null, 2)}\n`,
        { mode: 0o600 },
      );
      place(draft, this.file);
    } catch (error) {
      if (codeOf(error) !== "EEXIST")
        throw new UserError(`${this.file} cannot be written (${fileProblem(error)}). Check its folder.`);
    } finally {
      rmSync(draft, { force: true });
    }
    return {
      generatedAt,
      fingerprints: Object.fromEntries(tokens.map(([identity, token]) => [identity, sha256(token).slice(0, 16)])),
    };
  }
}
