import type { HttpAccess } from "./connection";

/** These are called through their own SDKs. */
const SDK_MAKERS: readonly HttpAccess["dialect"][] = ["codex", "claude", "gemini"];
const NEUTRAL = ["accept", "content-type", "user-agent"];

/** An SDK adds its maker's account and custom headers from the environment, which nobody else may get. */
export function headersFor({ dialect, key, keyHeader, headers = {} }: HttpAccess, fromSdk: Headers): Headers {
  const isMaker = SDK_MAKERS.includes(dialect);
  const all = new Headers([...fromSdk].filter(([name]) => isMaker || NEUTRAL.includes(name)));
  if (!isMaker) all.set(keyHeader ?? "authorization", keyHeader ? key : `Bearer ${key || "none"}`);
  for (const [name, value] of Object.entries(headers)) all.set(name, value);
  return all;
}
