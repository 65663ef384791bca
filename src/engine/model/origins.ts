// The webview bundles this file, so it imports only types.
import type { Evidence } from "./review";

/** Peers and users are told in the same words where a piece of evidence is from. */
export const ORIGIN_LABELS: Record<Evidence["origin"], string> = {
  repository: "from the repository",
  engine: "witnessed by the engine",
  editor: "reported by the editor's language servers",
  user: "attached by the user",
  agent: "submitted by an agent, unverified",
};
