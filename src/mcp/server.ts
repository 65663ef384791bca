import {
  CLIENT_CAPABILITIES_META_KEY,
  CLIENT_INFO_META_KEY,
  type ClientCapabilities,
  type Implementation,
  inputRequired,
  type McpRequestContext,
  ProtocolError,
  ProtocolErrorCode,
  Server,
  type ServerContext,
} from "@modelcontextprotocol/server";
import { version } from "../../package.json";
import type { Caller } from "../engine";
import { foldersIn, requestRoots } from "./roots";
import { type Backend, plainSchema, type ToolSet } from "./tool";

export interface Serving {
  /** The line of the protocol that this client speaks. */
  era: McpRequestContext["era"];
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
export function createServer({ era, toolSet, backend, asksForRoots, callerOf, cancellationOf }: Serving): Server {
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
    let listed = context.mcpReq.inputResponses?.roots;
    if (asksForRoots && capabilities?.roots && listed === undefined) {
      if (era === "modern") return inputRequired({ inputRequests: { roots: inputRequired.listRoots() } });
      listed = await requestRoots(context);
    }
    const roots = asksForRoots ? foldersIn(listed) : null;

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
