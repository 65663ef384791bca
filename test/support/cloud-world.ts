import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { TestContext } from "node:test";
import type { ApiPeerId } from "../../src/engine";
import { AZURE_DEPLOYMENT, CLOUD_KEY, Clouds, VERTEX_PROJECT } from "./clouds";
import { ready } from "./replies";
import { World } from "./world";

export interface CloudWorld {
  world: World;
  clouds: Clouds;
  /** An entry for each kind of endpoint, with its key in CLOUD_KEY. */
  entries: Record<"azure" | "bedrock" | "vertex" | "gateway", Record<string, unknown>>;
  /** Writes config.json. */
  list(...endpoints: unknown[]): void;
  /** A command line that runs this script. */
  command(script: string): string;
}

/** A change to review, and every route on loopback. */
export async function cloudWorld(t: TestContext, peers: ApiPeerId[] = []): Promise<CloudWorld> {
  const [world, clouds] = await Promise.all([World.withChange(t, peers), Clouds.start()]);
  t.after(() => clouds.close());
  Object.assign(world.env, clouds.openRouterEnv(), { CLOUD_KEY });
  for (const cli of ["CODEX_CLI", "CLAUDE_CLI", "GEMINI_CLI", "ANTIGRAVITY"])
    world.env[`CROSS_REVIEW_${cli}_COMMAND`] = join(world.folder, "not-installed");
  clouds.script = world.vendors.scripts.all = { ...ready(), tokens: { input: 10_000, output: 1000 } };
  const at = (name: keyof CloudWorld["entries"]): object => ({
    ...{ name, base_url: clouds.url(name), key_variable: "CLOUD_KEY" },
    ...(name !== "gateway" && { service: name }),
  });
  let scripts = 0;
  return {
    ...{ world, clouds },
    entries: {
      azure: { ...at("azure"), model: AZURE_DEPLOYMENT, served_model: "gpt-6.2-sol" },
      bedrock: { ...at("bedrock"), model: "global.anthropic.claude-opus-5-5" },
      vertex: { ...at("vertex"), model: "gemini-3.8-flash", project: VERTEX_PROJECT },
      gateway: {
        ...at("gateway"),
        model: "gpt-5.4",
        context_tokens: 64_000,
        input_per_million: 1,
        output_per_million: 2,
      },
    },
    list(...endpoints) {
      mkdirSync(world.dataDir, { recursive: true });
      writeFileSync(join(world.dataDir, "config.json"), JSON.stringify({ endpoints }));
    },
    command(script) {
      const file = join(world.folder, `key-${++scripts}.js`);
      writeFileSync(file, script);
      return `"${process.execPath}" "${file}"`;
    },
  };
}
