import { canonicalVendor, makerOf } from "../../model/model-names";
import { addressOf, type Endpoint, type FaultyEndpoint, isSound, keyNameOf } from "../../settings/endpoints";
import type { Settings } from "../../settings/settings";
import type { HttpAccess } from "../connection";
import { printedKeys } from "../key-command";
import type { Tariff } from "../prices";
import { cloudService, type Service } from "./clouds";
import { noPrice, type Peer, whyNoKey } from "./peer";
import type { Route, RouteContext } from "./route";

const HOMES = { editor: "crossReview.endpoints", variable: "CROSS_REVIEW_ENDPOINTS", config: "config.json" };

export const ENDPOINT_ROUTE: Route = {
  find(name, context) {
    const endpoint = context.settings.endpoints.find((known) => known.name === name);
    if (endpoint === undefined) return null;
    return isSound(endpoint) ? endpointPeer(endpoint, context) : faultyPeer(endpoint, context.settings);
  },
  names: ({ settings }) => settings.endpoints.map(({ name }) => name),
};

export function endpointPeer(endpoint: Endpoint, context: RouteContext): Peer {
  const { settings, env } = context;
  const { name: peer, model: sentModel, served_model: model = sentModel, key_command: command } = endpoint;
  const key = keyOf(endpoint, context);
  const service = endpoint.service
    ? cloudService(endpoint.service, endpoint, key, context)
    : plainService(endpoint, settings);
  const { owner, effort, tariff, contextTokens, maxOutputTokens } = service;
  const vendor = vendorOf(endpoint);
  const baseUrl = addressOf(endpoint);
  const route: HttpAccess = {
    ...service.access,
    ...{ baseUrl, sentModel, key: key ?? "", vendorMayStore: false, webSearch: false },
    keyCommand: command === undefined ? undefined : { command, env: withoutKeys(env, settings) },
    keyHeader: endpoint.key_header ?? service.access.keyHeader,
    headers: { ...service.access.headers, ...endpoint.headers },
  };
  return {
    ...{ peer, model, vendor, owner, route },
    kind: "endpoint",
    host: new URL(baseUrl).host,
    models: tariff ? [{ name: model, vendor, effort, maxOutputTokens, contextTokens, tariff }] : [],
    unavailable: (key === "" ? null : whyNoKey(key)) ?? (tariff ? null : noPrice(model)),
  };
}

/** Empty if it needs none here, and null if it lacks one. */
function keyOf(endpoint: Endpoint, { settings, env }: RouteContext): string | null {
  const { key_variable: variable, key_command: command, service, headers } = endpoint;
  if (command !== undefined) return "";
  const key = settings.storedKeys[keyNameOf(endpoint)]?.trim() || env[variable ?? ""]?.trim();
  // A company's gateway may sign in for the user, who then names only its headers.
  return key || (variable !== undefined || (service !== undefined && headers === undefined) ? null : "");
}

/** A model's name beats the user's word, so that one vendor cannot count twice. */
function vendorOf({ model, served_model: served = model, vendor }: Endpoint): string | null {
  const [maker, other] = new Set([served, model].flatMap((name) => makerOf(name) ?? []));
  if (other !== undefined) return null;
  return maker ?? (vendor === undefined ? null : canonicalVendor(vendor));
}

function plainService(endpoint: Endpoint, settings: Settings): Service {
  const { context_tokens: contextTokens = 0, input_per_million: input, output_per_million: output } = endpoint;
  const tariff: Tariff | null =
    input === undefined || output === undefined
      ? null
      : { own: true, rates: () => ({ input, cacheRead: input, cacheWrite: input, output }) };
  return {
    access: { wire: "chat", dialect: "compatible" },
    owner: null,
    effort: endpoint.reasoning_effort ?? null,
    maxOutputTokens: endpoint.max_output_tokens ?? Math.min(settings.maxOutputTokens, Math.floor(contextTokens / 4)),
    ...{ contextTokens, tariff },
  };
}

/** A command may print a variable, and must find it there the next time too. */
function withoutKeys(env: NodeJS.ProcessEnv, { allKeys }: Settings): NodeJS.ProcessEnv {
  const others = allKeys.filter((key) => !printedKeys().includes(key));
  return Object.fromEntries(Object.entries(env).filter(([, value = ""]) => !others.includes(value.trim())));
}

/** It stays in sight, as a reviewer that cannot be called. */
function faultyPeer({ name, model = "unknown", fault }: FaultyEndpoint, { endpointsHome }: Settings): Peer {
  return {
    ...{ peer: name, model, vendor: null, owner: null, route: null, models: [] },
    kind: "endpoint",
    host: "nowhere",
    unavailable: { kind: "rejected", message: `is listed wrongly in ${HOMES[endpointsHome]}: ${fault}` },
  };
}
