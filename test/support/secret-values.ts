// Secrets drawn from a seed, so that no file holds one.
import { createHash } from "node:crypto";

const LOWER = "abcdefghijklmnopqrstuvwxyz";
const DIGITS = "0123456789";
const ALPHANUMERIC = LOWER + LOWER.toUpperCase() + DIGITS;

function bytesOf(seed: string, length: number): Buffer {
  return createHash("shake256", { outputLength: length }).update(seed).digest();
}

export function drawn(seed: string, length: number, alphabet = ALPHANUMERIC): string {
  return [...bytesOf(seed, length)].map((byte) => alphabet[byte % alphabet.length]).join("");
}

const between = (seed: string, least: number, most: number): number =>
  least + (bytesOf(`length ${seed}`, 1).readUInt8() % (most - least + 1));

/** As Django's get_random_secret_key draws it. */
export const djangoKey = (seed: string): string => drawn(seed, 50, `${LOWER}${DIGITS}!@#$%^&*(-_=+)`);

/** These need no quotes in a shell, a URL or YAML. */
export const PLAIN_KINDS: Record<string, (seed: string) => string> = {
  "letters and digits": (seed) => drawn(seed, between(seed, 12, 40)),
  hex: (seed) => bytesOf(seed, between(seed, 16, 32)).toString("hex"),
  base64url: (seed) => bytesOf(seed, between(seed, 18, 48)).toString("base64url"),
  "prefixed token": (seed) => `live_${drawn(seed, 32)}`,
  uuid: (seed) =>
    bytesOf(seed, 16)
      .toString("hex")
      .replace(/^(.{8})(.{4})(.{4})(.{4})/, "$1-$2-$3-$4-"),
};

export const ALL_KINDS: typeof PLAIN_KINDS = {
  ...PLAIN_KINDS,
  base64: (seed) => bytesOf(seed, between(seed, 18, 48)).toString("base64"),
  "password with symbols": (seed) => drawn(seed, between(seed, 12, 24), `${ALPHANUMERIC}!@#$%^&*()-_=+?.,:;{}[]~`),
  "Django key": djangoKey,
};
