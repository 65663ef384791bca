import type { Choice, Engine } from "../../engine";
import { endpointNames, saveUserSetting, userSetting } from "../settings";

/** In config.json, for the command line too; and in the editor's settings where only those can hold it or would beat it. */
export async function savePanel(engine: Engine, given: Choice[]): Promise<void> {
  const choices = await engine.saveReviewers(given);
  const names = (peers: { peer: string }[]): string => peers.map(({ peer }) => peer).join();
  const hasEditorsEndpoint = choices.some(({ peer }) => endpointNames().includes(peer));
  if (hasEditorsEndpoint || names(await engine.panel()) !== names(choices))
    await saveUserSetting(
      "peers",
      choices.map(({ peer }) => peer),
    );

  await keepModelsInForce(engine, choices);

  const endpoints = userSetting("endpoints");
  if (Array.isArray(endpoints))
    await saveUserSetting(
      "endpoints",
      endpoints.map((endpoint) => withPrice(endpoint, choices)),
    );
}

/** These reviewers, each with the model that it has. */
export function savePeers(engine: Engine, peers: readonly string[]): Promise<void> {
  return savePanel(
    engine,
    peers.map((peer) => ({ peer })),
  );
}

/** An endpoint as the user wrote it, whose keys can be in any letter case. */
function withPrice(endpoint: Record<string, unknown>, choices: Choice[]): Record<string, unknown> {
  const keyOf = (name: string): string => Object.keys(endpoint).find((key) => key.toLowerCase() === name) ?? name;
  const rates = choices.find(({ peer }) => peer === String(endpoint[keyOf("name")]).trim().toLowerCase())?.rates;
  if (rates === undefined) return endpoint;
  return { ...endpoint, [keyOf("input_per_million")]: rates.input, [keyOf("output_per_million")]: rates.output };
}

export async function saveModel(engine: Engine, { peer, model }: { peer: string; model: string }): Promise<void> {
  engine.saveModel(peer, model);
  await keepModelsInForce(engine, [{ peer, model }]);
}

/** A variable or the editor's setting may name another model than config.json now does. */
async function keepModelsInForce(engine: Engine, choices: Choice[]): Promise<void> {
  const effective = await engine.panel();
  const overridden = choices.filter(({ peer, model }) =>
    effective.some((seat) => seat.peer === peer && model !== undefined && seat.model !== model),
  );
  if (overridden.length > 0)
    await saveUserSetting("models", {
      ...(userSetting("models") as object | undefined),
      ...Object.fromEntries(overridden.map(({ peer, model }) => [peer, model])),
    });
}
