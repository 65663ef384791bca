// "Add a reviewer…": a front end asks what `nextQuestion` gives until none is left, and then calls `addReviewer`.

import { UserError } from "../../base/errors";
import { formatUsd, listed } from "../../base/format";
import { OPENROUTER, PEERS, type PeerId } from "../../model/catalog";
import type { Problem } from "../../model/problem";
import type { PeerDirectory } from "../../peers/directory";
import { panelOf } from "../../peers/openrouter/panel";
import { endpointPeer } from "../../peers/routes/endpoint";
import { openRouterPeers } from "../../peers/routes/openrouter";
import type { Peer } from "../../peers/routes/peer";
import { lineFor, listModels, lookUp } from "../../peers/send";
import { writeConfig } from "../../settings/config-file";
import { ENDPOINT_FIELDS, type Endpoint, isSound, keyNameOf, readEndpoint } from "../../settings/endpoints";
import { requirePerson } from "../agents/shell";
import type { Services } from "../host";
import { checkOpenRouter } from "./openrouter-offer";
import { type Answers, entryOf, FORMS, type RouteForm, type RouteToAdd, type SetupQuestion } from "./questions";

export type AddedReviewer =
  | {
      saved: true;
      message: string;
      peers: PeerId[];
      /** The panel to save so that they are seated; null if they are already. */
      panel: PeerId[] | null;
    }
  | {
      saved: false;
      message: string;
      /** The answer that is most likely wrong. */
      question: string | null;
    };

/** For a look at the server before all is answered. */
const STAND_INS = { name: "new", model: "unknown", context_tokens: "1000" };

export function routesToAdd(_services: Services): RouteToAdd[] {
  return FORMS.map(({ id, label, detail }) => ({ id, label, detail }));
}

/** Null once the route has all that it needs. An answer that is not valid throws a UserError. */
export async function nextQuestion(services: Services, route: string, given: Answers): Promise<SetupQuestion | null> {
  const [form, answers] = [formOf(route), trimmed(given)];
  const question = await firstOpen(services, form, answers);
  if (question?.id !== "model" || form.service !== undefined) return question;
  const { route: access, directory } = await candidateOf(services, form, { ...STAND_INS, ...answers });
  const line = lineFor(await services.network(), directory.settings);
  const models = access && (await listModels({ ...line, route: access }));
  if (!Array.isArray(models) || models.length === 0) return question;
  const choices = models.map(({ id }) => ({ value: id, label: id }));
  return { ...question, kind: "pick", choices, proposal: models.length === 1 ? models[0]?.id : undefined };
}

/** Checks the answers against the service, which costs nothing and sends no code, and saves them if they hold. */
export async function addReviewer(
  services: Services,
  route: string,
  given: Answers,
  { unchecked = false } = {},
): Promise<AddedReviewer> {
  const [form, answers] = [formOf(route), trimmed(given)];
  const open = await firstOpen(services, form, answers);
  if (open) throw new UserError(`${form.label} still needs "${open.id}": ${open.prompt}.`);
  return form.keyOf
    ? addKey(services, form.keyOf, answers, unchecked)
    : addEndpoint(services, form, answers, unchecked);
}

function formOf(route: string): RouteForm {
  const name = route.trim().toLowerCase();
  const form = FORMS.find(({ id, label }) => id === name || label.toLowerCase() === name);
  if (form) return form;
  throw new UserError(`There is no route "${route}". Choose from ${FORMS.map(({ id }) => id).join(", ")}.`);
}

function trimmed(answers: Answers): Answers {
  return Object.fromEntries(Object.entries(answers).map(([id, text]) => [id, text.trim()]));
}

async function firstOpen(services: Services, form: RouteForm, answers: Answers): Promise<SetupQuestion | null> {
  requirePerson(services, "add a reviewer");
  const directory = await services.directory();
  const { settings } = directory;
  const { keyOf, service } = form;
  if (!keyOf && settings.endpointsHome === "variable")
    throw new UserError("CROSS_REVIEW_ENDPOINTS lists your endpoints. Add this one there, or unset that variable.");
  if (answers.key && !services.canStoreKeys)
    throw new UserError("Only the editor stores a key. Put it in a variable, or name a command that prints it.");
  const known = ["key", ...(keyOf ? [] : ["sign_in", ...Object.keys(ENDPOINT_FIELDS)])];
  const stray = Object.keys(answers).find((id) => !known.includes(id));
  if (stray !== undefined) throw new UserError(`${form.label} takes no "${stray.slice(0, 40)}".`);
  const { input_per_million, output_per_million, ...unpriced } = answers;
  const questions = form.questions({
    answers,
    canStoreKeys: services.canStoreKeys,
    hasKey: keyOf !== undefined && (keyOf === OPENROUTER.id ? settings.openRouter : settings.peers[keyOf]).key !== null,
    takenNames: settings.endpoints.map(({ name }) => name),
    hasListedPrice: () =>
      service !== undefined &&
      endpointPeer(endpointOf(form, { ...unpriced, name: STAND_INS.name }), directory.context).models.length > 0,
  });
  for (const question of questions) {
    const answer = answers[question.id];
    if (answer === undefined) return question;
    const why = question.whyInvalid(answer);
    if (why) throw new UserError(`"${question.id}" is not valid. ${why}`);
  }
  return null;
}

function endpointOf(form: RouteForm, answers: Answers): Endpoint {
  const endpoint = readEndpoint(entryOf(form, answers), 0, []);
  if (isSound(endpoint)) return endpoint;
  throw new UserError(`That reviewer cannot be added: ${endpoint.fault}.`);
}

/** The peer as it would be once saved. */
async function candidateOf(
  services: Services,
  form: RouteForm,
  answers: Answers,
): Promise<Peer & { endpoint: Endpoint; directory: PeerDirectory }> {
  const endpoint = endpointOf(form, answers);
  const directory = await services.directory({}, { [keyNameOf(endpoint)]: answers.key });
  directory.settings.allKeys.push(
    ...[directory.context.env[endpoint.key_variable ?? ""]?.trim() ?? ""].filter(Boolean),
  );
  return { ...endpointPeer(endpoint, directory.context), endpoint, directory };
}

async function addEndpoint(
  services: Services,
  form: RouteForm,
  answers: Answers,
  unchecked: boolean,
): Promise<AddedReviewer> {
  const { endpoint, directory, ...peer } = await candidateOf(services, form, answers);
  const problem = unchecked ? null : await whyNotCallable(services, directory, peer);
  if (problem && endpoint.key_variable && peer.unavailable?.kind === "key")
    return { saved: false, message: `${endpoint.key_variable} holds no key here.`, question: "key_variable" };
  if (problem) return refusal(peer.peer, problem, answers);

  if (answers.key) await services.storeKey(keyNameOf(endpoint), answers.key);
  const entry = entryOf(form, answers);
  const isEditors = directory.settings.endpointsHome === "editor";
  if (isEditors) await services.addToEditorList("endpoints", entry);
  else writeConfig(services.configFile, ["endpoints", -1], entry);
  const home = isEditors ? "crossReview.endpoints" : services.configFile;
  return added(services, [peer], `${peer.peer} is saved in ${home}: ${withPrice(peer)}.`);
}

async function addKey(
  services: Services,
  name: NonNullable<RouteForm["keyOf"]>,
  answers: Answers,
  unchecked: boolean,
): Promise<AddedReviewer> {
  const directory = await services.directory({}, answers.key ? { [name]: answers.key } : {});
  const { settings } = directory;
  const isRouter = name === OPENROUTER.id;
  if ((isRouter ? settings.openRouter : settings.peers[name]).key === null)
    throw new UserError(`Set ${isRouter ? OPENROUTER.keyVariable : PEERS[name].keyVariables[0]}, and run this again.`);
  const problem = isRouter
    ? await checkOpenRouter(settings, await services.network())
    : await whyNotCallable(services, directory, directory.find(name));
  if (problem && !unchecked) return refusal(name, problem, answers);

  if (answers.key) await services.storeKey(name, answers.key);
  const seated = panelNow(directory).map((peer) => directory.find(peer));
  const peers = isRouter
    ? panelOf(openRouterPeers(settings), services.defaultAuthor).filter(
        ({ peer, vendor }) => !seated.some((one) => one.vendor === vendor && one.peer !== peer && !one.unavailable),
      )
    : [directory.find(name)];
  const models = peers.length === 0 ? "no further reviewer" : listed(peers.map(withPrice));
  return added(services, peers, `The key gives ${models}.`);
}

async function whyNotCallable(services: Services, { settings }: PeerDirectory, peer: Peer): Promise<Problem | null> {
  const { route, model, unavailable } = peer;
  if (unavailable || route === null) return unavailable;
  const answer = await lookUp({ ...lineFor(await services.network(), settings), route }, model);
  if ("kind" in answer) return answer;
  return answer.found ? null : { kind: "model", message: `does not list the model ${model}` };
}

function refusal(name: string, { kind, message }: Problem, answers: Answers): AddedReviewer {
  const place = ["base_url", "region"];
  const ofKey = ["key", "key_command", "key_variable", "sign_in"];
  // Google refuses a project that does not exist as one that the user has no right to.
  const suspects = { key: /\bproject\b/.test(message) ? ["project", ...ofKey] : ofKey, model: ["model"] };
  const question = (kind === "key" || kind === "model" ? suspects[kind] : place).find((id) => id in answers) ?? null;
  return { saved: false, message: `${name} ${message}.`, question };
}

function withPrice({ model, models }: Peer): string {
  const rates = models[0]?.tariff.rates(0, new Date());
  return rates ? `${model} (${formatUsd(rates.input)} in, ${formatUsd(rates.output)} out per million tokens)` : model;
}

function panelNow(directory: PeerDirectory): PeerId[] {
  return (directory.settings.panel ?? directory.byDefault()).filter((peer) => directory.knows(peer));
}

async function added(services: Services, reviewers: Peer[], message: string): Promise<AddedReviewer> {
  const seated = panelNow(await services.directory());
  const peers = reviewers.map(({ peer }) => peer);
  const unseated = peers.filter((peer) => !seated.includes(peer));
  return { saved: true, message, peers, panel: unseated.length === 0 ? null : [...seated, ...unseated] };
}
