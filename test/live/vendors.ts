// One cheap second opinion from each vendor that has a key. What a model says is not known, only that it must be readable.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import {
  type ApiPeerId,
  type Engine,
  formatUsd,
  messageOf,
  oneLine,
  openEngine,
  PEER_IDS,
  PEERS,
} from "../../src/engine";
import { removeFolder, scratchFolder } from "../support/repository";

const CEILING_USD = 1;
const PATCH = join(__dirname, "..", "..", "examples", "discount.patch");

/** A model or an effort that the environment names is kept, so that any can be tried. */
function cheapEnv(dataDir: string): NodeJS.ProcessEnv {
  const cheap = Object.values(PEERS).flatMap(({ variablePart, defaultModel, otherModels }) => [
    [`CROSS_REVIEW_${variablePart}_MODEL`, otherModels.at(-1) ?? defaultModel],
    [`CROSS_REVIEW_${variablePart}_REASONING_EFFORT`, "low"],
  ]);
  return {
    ...Object.fromEntries([...cheap, ["CROSS_REVIEW_MAX_OUTPUT_TOKENS", "8000"]]),
    ...process.env,
    CROSS_REVIEW_RETRY_ATTEMPTS: "1",
    CROSS_REVIEW_DATA_DIR: dataDir,
  };
}

/** Throws unless the reply could be read, and its usage too. */
async function call(engine: Engine, folder: string, peer: ApiPeerId): Promise<string> {
  const target = { kind: "patch", name: "discount.patch", bytes: readFileSync(PATCH) } as const;
  const prepared = await engine.prepare({
    folder,
    target,
    protocol: "opinion" as const,
    peers: peer,
    maxCostUsd: CEILING_USD,
  });
  const { opinion, peers, reasons, costUsd, costEstimated } = await (await prepared.start()).done;
  if (opinion?.status !== "findings" && opinion?.status !== "clean") throw new Error(reasons.slice(1).join(" "));
  if (costEstimated) throw new Error("It reported no usage.");
  return `${peers[0]?.model}, ${opinion.status}, ${formatUsd(costUsd)}`;
}

async function callAll(engine: Engine, folder: string): Promise<boolean> {
  const withKeys = await engine.peersWithKeys();
  let passed = 0;
  for (const peer of PEER_IDS) {
    if (!withKeys.includes(peer)) {
      console.log(`${peer}: skipped, ${PEERS[peer].keyVariables[0]} is not set`);
      continue;
    }
    try {
      console.log(oneLine(`${peer}: passed, ${await call(engine, folder, peer)}`));
      passed++;
    } catch (error) {
      console.log(oneLine(`${peer}: FAILED. ${messageOf(error)}`));
    }
  }
  const skipped = PEER_IDS.length - withKeys.length;
  console.log(
    withKeys.length === 0
      ? "No vendor has a key, so nothing was tested."
      : `${passed} passed, ${withKeys.length - passed} failed, ${skipped} skipped.`,
  );
  return passed > 0 && passed === withKeys.length;
}

const folder = scratchFolder();
const engine = openEngine({ env: cheapEnv(folder) });
callAll(engine, folder)
  .catch((error: unknown) => console.error(messageOf(error)))
  .then((hasPassed) => {
    process.exitCode = hasPassed ? 0 : 1;
    engine.close();
    removeFolder(folder);
  });
