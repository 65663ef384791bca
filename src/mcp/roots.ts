// The folders that a client grants, read as clients really send them.
import { isAbsolute } from "node:path";
import { fileURLToPath } from "node:url";
import type { ServerContext } from "@modelcontextprotocol/server";
import * as z from "zod";

/** Well within the time that a client gives a tool. */
const PATIENCE_MS = 10_000;

/** The protocol's own schema refuses a whole list for one address that is not file://. */
const ROOT_LIST = z.object({ roots: z.array(z.object({ uri: z.string() })) });

/** For the older protocol, in which a server asks by a request of its own. A client that fails to answer has no roots. */
export function requestRoots({ mcpReq: { send, signal } }: ServerContext): Promise<unknown> {
  return send({ method: "roots/list" }, ROOT_LIST, { signal, timeout: PATIENCE_MS }).catch(() => null);
}

/** Null if the client names none. One that names only places on other machines grants nothing. */
export function foldersIn(answer: unknown): string[] | null {
  const roots = ROOT_LIST.safeParse(answer).data?.roots ?? [];
  return roots.length === 0 ? null : roots.flatMap(({ uri }) => folderAt(uri) ?? []);
}

function folderAt(uri: string): string | null {
  // Cursor sends bare paths.
  if (isAbsolute(uri)) return uri;
  try {
    return fileURLToPath(uri);
  } catch {
    return null;
  }
}
