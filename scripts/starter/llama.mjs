import { spawn } from "node:child_process";
import { existsSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { CACHE, findOnPath, installFromCondaForge } from "../common.mjs";

const VERSION = "9222";
const prefix = join(CACHE, `llama.cpp-${VERSION}`);
const installed =
  process.platform === "win32"
    ? join(prefix, "Library", "bin", "llama-server.exe")
    : join(prefix, "bin", "llama-server");

export const HOW_TO_INSTALL =
  "Install llama.cpp (brew install llama.cpp, winget install llama.cpp), or micromamba, which can fetch it.";

export function findLlamaServer() {
  return findOnPath("llama-server") ?? (existsSync(installed) ? installed : undefined);
}

export function canInstallLlamaServer() {
  return findOnPath("micromamba") !== undefined;
}

export function installLlamaServer() {
  if (findLlamaServer() === undefined) installFromCondaForge(prefix, `llama.cpp=${VERSION}=cpu*`);
  const server = findLlamaServer();
  if (server === undefined) throw new Error(`llama.cpp could not be installed. ${HOW_TO_INSTALL}`);
  return server;
}

/** Serves a model on a free loopback port, and resolves once it is loaded. */
export async function serveModel(server, file, { alias, contextTokens }) {
  const probe = createServer();
  await new Promise((listening) => probe.listen(0, "127.0.0.1", listening));
  const { port } = probe.address();
  await new Promise((closed) => probe.close(closed));

  const args = [
    "--model",
    file,
    "--alias",
    alias,
    "--host",
    "127.0.0.1",
    "--port",
    String(port),
    "--ctx-size",
    String(contextTokens),
    "--parallel",
    "1",
  ];
  const child = spawn(server, args, { stdio: "ignore", windowsHide: true });
  const stop = () => child.kill("SIGKILL");
  process.once("exit", stop);
  child.on("error", stop);
  for (let waited = 0; waited < 600 && child.exitCode === null && child.signalCode === null; waited++) {
    const health = await fetch(`http://127.0.0.1:${port}/health`).catch(() => null);
    if (health?.ok) return { baseUrl: `http://127.0.0.1:${port}/v1`, stop };
    await setTimeout(200);
  }
  stop();
  throw new Error(`llama-server did not load ${file}. Delete that file and try again.`);
}
