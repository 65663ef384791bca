import { fileURLToPath } from "node:url";
import {
  CLIENT_CAPABILITIES_META_KEY,
  CLIENT_INFO_META_KEY,
  type ClientCapabilities,
  type Implementation,
  inputRequired,
  inputResponse,
  ProtocolError,
  ProtocolErrorCode,
  Server,
  type ServerContext,
} from "@modelcontextprotocol/server";
import { version } from "../../package.json";
import type { Caller } from "../engine";
import { type Backend, plainSchema, type ToolSet } from "./tool";

export interface Serving {
  toolSet: ToolSet;
  backend: Backend;
  /** Whether the client's roots are asked for. */
  asksForRoots: boolean;
  /** `roots` is null if the client has none to give. */
  callerOf(client: string | null, roots: string[] | null): Caller;
  /** Fires when the client cancels a request by a way that the transport does not see. */
  cancellationOf?(requestId: string | number): AbortSignal;
}

/** One server for a connection, of either line of the protocol. */
export function createServer({ toolSet, backend, asksForRoots, callerOf, cancellationOf }: Serving): Server {
  const { instructions, tools } = toolSet;
  const server = new Server({ name: "cross-review", version }, { capabilities: { tools: {} }, instructions });
  server.setRequestHandler("tools/list", () => ({
    tools: tools.map(({ name, description, annotations, input, output }) => ({
      ...{ name, description, annotations, inputSchema: plainSchema(input) },
      ...(output && { outputSchema: plainSchema(output) }),
    })),
  }));
  server.setRequestHandler("tools/call", async ({ params }, context) => {
    if (!tools.some(({ name }) => name === params.name))
      throw new ProtocolError(ProtocolErrorCode.InvalidParams, `There is no tool ${params.name}.`);
    const { client, capabilities } = peerOf(server, context);
    const listed = inputResponse(context.mcpReq.inputResponses, "roots");
    if (asksForRoots && capabilities?.roots && listed.kind !== "roots")
      return inputRequired({ inputRequests: { roots: inputRequired.listRoots() } });
    const uris = listed.kind === "roots" ? listed.roots.map(({ uri }) => uri) : [];
    const roots =
      uris.length === 0 ? null : uris.filter((uri) => uri.startsWith("file:")).map((uri) => fileURLToPath(uri));

    const { id, signal, _meta, notify } = context.mcpReq;
    const progressToken = _meta?.progressToken;
    let progress = 0;
    const { text, data, isError } = await backend(
      { tool: params.name, args: params.arguments ?? {}, caller: callerOf(client?.name ?? null, roots) },
      {
        since: Date.now(),
        signal: cancellationOf?.(id) ?? signal,
        onProgress(message) {
          if (progressToken === undefined) return;
          notify({ method: "notifications/progress", params: { progressToken, progress: ++progress, message } }).catch(
            () => {},
          );
        },
      },
    );
    return { content: [{ type: "text", text }], ...(data && { structuredContent: data }), ...(isError && { isError }) };
  });
  return server;
}

/** The newer protocol says with each request what the older said once. */
function peerOf(
  server: Server,
  { mcpReq }: ServerContext,
): { client?: Implementation; capabilities?: ClientCapabilities } {
  const envelope: Record<string, unknown> = mcpReq.envelope ?? {};
  return {
    client: (envelope[CLIENT_INFO_META_KEY] as Implementation | undefined) ?? server.getClientVersion(),
    capabilities:
      (envelope[CLIENT_CAPABILITIES_META_KEY] as ClientCapabilities | undefined) ?? server.getClientCapabilities(),
  };
}
