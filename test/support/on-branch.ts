import type { TestContext } from "node:test";
import { readyForAnything } from "./replies";
import { World } from "./world";

export const COMMIT = { target: { kind: "commit", ref: "HEAD" } } as const;

/** The change is the one commit of a branch, and the peers are ready. */
export async function onBranch(t: TestContext): Promise<World> {
  const world = await World.withChange(t);
  world.repo.git("switch", "-c", "feature");
  world.repo.commit({});
  world.vendors.scripts = { all: readyForAnything };
  return world;
}
