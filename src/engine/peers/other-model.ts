// What to offer a key that cannot call the model that it was asked for.

import { type ApiPeerId, apiPartsOf, PEERS } from "../model/catalog";
import { isSameModel } from "../model/model-names";
import type { Problem } from "../model/problem";
import type { Peer } from "./routes/peer";
import { type Line, listModels } from "./send";

/** The vendor's models that we would seat, the strongest first. */
export function proposedModels(peer: ApiPeerId): string[] {
  return [PEERS[peer].defaultModel, ...PEERS[peer].otherModels];
}

/** The best of those that the peer's key lists, apart from its own and its fallbacks. Asking costs nothing. */
export async function otherModelOf(
  { peer, model, models, route }: Peer,
  line: Omit<Line, "route">,
): Promise<string | null> {
  const key = apiPartsOf(peer)?.key;
  if (key === undefined || route === null) return null;
  const listed = await listModels({ ...line, route });
  if (!Array.isArray(listed)) return null;
  const refused = [model, ...models.map(({ name }) => name)];
  const isOnOffer = (other: string): boolean =>
    !refused.some((name) => isSameModel(name, other)) && listed.some(({ id }) => isSameModel(other, id));
  return proposedModels(key).find(isOnOffer) ?? null;
}

/** Where the problem is a model that the key lacks, names one that it has. */
export async function withOtherModel(problem: Problem, peer: Peer, line: Omit<Line, "route">): Promise<Problem> {
  const other = problem.kind === "model" ? await otherModelOf(peer, line) : null;
  return other === null ? problem : { ...problem, message: `${problem.message}; the key has ${other}` };
}
