import { createServer } from "node:http";
import { type AddressInfo, connect } from "node:net";
import type { Duplex } from "node:stream";
import { generate } from "selfsigned";

/** A reserved name that only the loopback proxy knows. */
export const HIDDEN_HOST = "vendor.test";

export async function companyCertificate(): Promise<{ key: string; cert: string }> {
  const altNames = [
    { type: 2 as const, value: HIDDEN_HOST },
    { type: 7 as const, ip: "127.0.0.1" },
  ];
  const pems = await generate([{ name: "commonName", value: HIDDEN_HOST }], {
    keyType: "ec",
    algorithm: "sha256",
    extensions: [
      { name: "basicConstraints", cA: true },
      { name: "subjectAltName", altNames },
    ],
  });
  return { key: pems.private, cert: pems.cert };
}

export interface LoopbackProxy {
  url: string;
  /** The host and port of each tunnel that it opened. */
  tunnels: string[];
  close(): void;
}

/** Tunnels to one loopback port, and refuses every other. */
export async function startProxy(port: number, credentials?: string): Promise<LoopbackProxy> {
  const tunnels: string[] = [];
  const sockets: Duplex[] = [];
  const server = createServer((_request, response) => response.writeHead(403).end());
  server.on("connect", (request, client) => {
    sockets.push(client.on("error", () => {}));
    if (credentials && request.headers["proxy-authorization"] !== `Basic ${btoa(credentials)}`) {
      client.end("HTTP/1.1 407 Proxy Authentication Required\r\n\r\n");
    } else if (request.url?.endsWith(`:${port}`)) {
      tunnels.push(request.url);
      const upstream = connect(port, "127.0.0.1", () => {
        client.write("HTTP/1.1 200 Connection Established\r\n\r\n");
        upstream.pipe(client).pipe(upstream);
      });
      sockets.push(upstream.on("error", () => client.destroy()));
    } else client.end("HTTP/1.1 403 Forbidden\r\n\r\n");
  });
  await new Promise<void>((listening) => server.listen(0, "127.0.0.1", listening));
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    tunnels,
    close() {
      for (const socket of sockets) socket.destroy();
      server.close();
    },
  };
}
