import {
  type ApiPeerId,
  CLOUD_OWNERS,
  EFFORTS,
  type Effort,
  MODEL_ALIASES,
  MODEL_TRAITS,
  type ModelTraits,
  OPENROUTER,
  OTHER_MAKERS,
  PEER_IDS,
  PEERS,
  UNKNOWN_MODEL,
} from "./catalog";

const DATE_SUFFIX = /[-@](20\d\d-\d\d-\d\d|20\d{6}|[01]\d-20\d\d|[01]\d-?[0-3]\d|00\d)$/;

/** As its maker writes it: without "models/" or "openai/", Bedrock's "us.anthropic." and "-v1:0", or Vertex's "@". */
export function bareName(model: string): string {
  const name = model.toLowerCase().slice(model.lastIndexOf("/") + 1);
  const [, claude] = /^(?:(?:[\w-]+\.)?anthropic\.)?(claude-.+?)(?:-v\d(?::\d)?|@default)?$/.exec(name) ?? [];
  return claude?.replace(/[.@]/g, "-") ?? name;
}

export function traitsOf(model: string): ModelTraits {
  return MODEL_TRAITS.find(([name]) => name.test(bareName(model)))?.[1] ?? UNKNOWN_MODEL;
}

/** A dated name of the model asked for is that model. A longer name is not: it is a sibling. */
export function isSameModel(asked: string, served: string): boolean {
  const [wanted, got] = [bareName(asked), bareName(served)];
  const undated = got.replace(DATE_SUFFIX, "").replace(/-latest$/, "");
  return (
    got === wanted ||
    got === `${wanted}:latest` ||
    undated === wanted.replace(/-latest$/, "") ||
    MODEL_ALIASES[wanted]?.test(undated) === true
  );
}

/** Who made a model, if its name tells. */
export function makerOf(model: string): string | null {
  const name = model.toLowerCase();
  const makers = [
    ...PEER_IDS.map((id) => [PEERS[id].vendor, PEERS[id].modelNames] as const),
    ...Object.entries(OTHER_MAKERS),
  ];
  return makers.find(([, names]) => names.test(name))?.[0] ?? null;
}

/** On a vendor's own API that vendor is assumed, unless the name puts the model in someone else's namespace. */
export function vendorOf(peer: ApiPeerId, model: string): string | null {
  return makerOf(model) ?? (model.replace(/^models\//, "").includes("/") ? null : PEERS[peer].vendor);
}

/** One spelling for each vendor, whatever the user typed. Null for one that says it is unknown. */
export function canonicalVendor(name: string): string | null {
  const squeezed = name.toLowerCase().replace(/[^\p{L}\p{N}]/gu, "");
  if (["", "unknown", "none"].includes(squeezed)) return null;
  const peer = findPeer(squeezed);
  const others = [...Object.keys(OTHER_MAKERS), ...Object.values(CLOUD_OWNERS), OPENROUTER.owner];
  return peer
    ? PEERS[peer].vendor
    : (others.find((other) => other.toLowerCase() === squeezed) ?? makerOf(squeezed) ?? squeezed);
}

/** The accepted effort that is nearest to the wanted one; the higher of two. */
export function effortFor(model: string, wanted: Effort, efforts = traitsOf(model).efforts): Effort | null {
  return efforts.find((effort) => EFFORTS.indexOf(effort) >= EFFORTS.indexOf(wanted)) ?? efforts.at(-1) ?? null;
}

export function lowerEffort(model: string, effort: Effort | null): Effort | null {
  const { efforts } = traitsOf(model);
  return effort === null ? null : (efforts[efforts.indexOf(effort) - 1] ?? null);
}

/** A peer's id, or its vendor's name, in any letter case. */
export function findPeer(name: string): ApiPeerId | undefined {
  const wanted = name.trim().toLowerCase();
  return PEER_IDS.find((id) => id === wanted || PEERS[id].vendor.toLowerCase() === wanted);
}
