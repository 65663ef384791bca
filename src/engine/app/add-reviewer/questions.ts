// The routes by which a reviewer can be added, and what each must be told.

import { type ApiPeerId, type CloudId, OPENROUTER, PEER_IDS, PEERS } from "../../model/catalog";
import { makerOf, traitsOf } from "../../model/model-names";
import { whyNoKey } from "../../peers/routes/peer";
import { ENDPOINT_FIELDS, type EndpointField } from "../../settings/endpoints";

export type Answers = Readonly<Record<string, string>>;

export interface RouteToAdd {
  id: string;
  label: string;
  detail: string;
}

export interface SetupQuestion {
  /** An endpoint's field, or "sign_in", or "key". */
  id: string;
  prompt: string;
  kind: "text" | "secret" | "pick";
  choices: { value: string; label: string }[];
  proposal?: string;
  whyInvalid(text: string): string | null;
}

/** What the questions depend on, beside the answers. */
export interface Situation {
  answers: Answers;
  canStoreKeys: boolean;
  /** For a route that is only a key. */
  hasKey: boolean;
  takenNames: readonly string[];
  hasListedPrice(): boolean;
}

export interface RouteForm extends RouteToAdd {
  /** Set for a route that is only a key. */
  keyOf?: ApiPeerId | typeof OPENROUTER.id;
  service?: CloudId;
  /** In order. Each is worked out only once those before it are answered. */
  questions(situation: Situation): Iterable<SetupQuestion>;
}

const AZURE_RESOURCE = /^[a-z0-9][a-z0-9-]+$/i;
const isUrl = (text: string): boolean => ENDPOINT_FIELDS.base_url.schema.safeParse(text).success;

function field(id: EndpointField, prompt: string, more: Partial<SetupQuestion> = {}): SetupQuestion {
  const { schema, expected } = ENDPOINT_FIELDS[id];
  const whyInvalid = (text: string): string | null =>
    schema.safeParse(text).success ? null : `It must be ${expected}.`;
  return { id, prompt, kind: "text", choices: [], whyInvalid, ...more };
}

function alsoTaking(isTaken: (text: string) => boolean, question: SetupQuestion): SetupQuestion {
  return { ...question, whyInvalid: (text) => (isTaken(text.trim()) ? null : question.whyInvalid(text)) };
}

const optional = (question: SetupQuestion): SetupQuestion => alsoTaking((text) => text === "", question);

function keyQuestion(prompt: string): SetupQuestion {
  const whyInvalid = (text: string): string | null =>
    whyNoKey(text.trim()) && "Paste the key alone: it has no spaces or special characters.";
  return { id: "key", prompt, kind: "secret", choices: [], whyInvalid };
}

interface SignIn {
  /** The order in which the ways are offered. */
  ways: ("key" | "variable" | "command" | "none")[];
  variable?: string;
  command?: string;
}

const WAYS = {
  key: "A key, kept in the editor's secret storage",
  variable: "A key in an environment variable",
  command: "A command that prints a token",
  none: "It needs no key",
};

function* signIn({ answers, canStoreKeys }: Situation, { ways, variable, command }: SignIn): Iterable<SetupQuestion> {
  const offered = ways.filter((way) => way !== "key" || canStoreKeys);
  const implied = answers.key_command ? "command" : answers.key_variable && "variable";
  if (answers.sign_in !== undefined || !implied)
    yield {
      id: "sign_in",
      prompt: "How do you sign in?",
      kind: "pick",
      choices: offered.map((value) => ({ value, label: WAYS[value] })),
      proposal: offered[0],
      whyInvalid: (text) => (offered.some((way) => way === text) ? null : `It must be one of ${offered.join(", ")}.`),
    };
  const way = answers.sign_in ?? implied;
  if (way === "key") yield keyQuestion("Its key");
  if (way === "variable") yield field("key_variable", "The variable that holds the key", { proposal: variable });
  if (way === "command")
    yield field("key_command", "The command. It runs in an empty folder, and must print the token alone", {
      proposal: command,
    });
}

function* priceAndName(situation: Situation, name: string, freeByDefault = false): Iterable<SetupQuestion> {
  const { takenNames } = situation;
  if (!situation.hasListedPrice()) {
    const proposal = freeByDefault ? "0" : undefined;
    yield field("input_per_million", "US dollars per million input tokens, 0 if it is free", { proposal });
    yield field("output_per_million", "US dollars per million output tokens", { proposal });
  }
  let proposal = name;
  for (let number = 2; takenNames.includes(proposal); number++) proposal = `${name}-${number}`;
  const question = field("name", "A name for this reviewer", { proposal });
  yield {
    ...question,
    whyInvalid: (text) =>
      takenNames.includes(text.trim().toLowerCase()) ? "Another endpoint has that name." : question.whyInvalid(text),
  };
}

/** Asks which model an alias stands for, unless its name tells. */
function* modelOf(maker: string, { answers }: Situation, prompt: string, proposal: string): Iterable<SetupQuestion> {
  const made = (question: SetupQuestion, makers: (string | null)[]): SetupQuestion => ({
    ...question,
    whyInvalid: (text) =>
      question.whyInvalid(text) ?? (makers.includes(makerOf(text)) ? null : `It must be a model of ${maker}'s.`),
  });
  yield made(field("model", prompt, { proposal }), [maker, null]);
  if (makerOf(answers.model ?? "") === null) yield made(field("served_model", "The model that it stands for"), [maker]);
}

function regionQuestion(prompt: string, proposal: string): SetupQuestion {
  return alsoTaking(isUrl, field("region", `${prompt}, or a gateway's URL`, { proposal }));
}

function vertexForm(peer: "claude" | "gemini", label: string, ways: SignIn["ways"]): RouteForm {
  return {
    id: `vertex-${peer}`,
    label: `${label} on Vertex AI`,
    detail: "In your Google Cloud project",
    service: "vertex",
    *questions(situation) {
      yield field("project", "The project's ID");
      yield regionQuestion("The location", "global");
      yield* modelOf(PEERS[peer].vendor, situation, "The model", PEERS[peer].defaultModel);
      yield* signIn(situation, { ways, command: "gcloud auth print-access-token" });
      yield* priceAndName(situation, `vertex-${peer}`);
    },
  };
}

function keyForm(id: NonNullable<RouteForm["keyOf"]>, label: string, detail: string): RouteForm {
  return {
    ...{ id, label, detail, keyOf: id },
    *questions({ canStoreKeys, hasKey }) {
      if (!canStoreKeys) return;
      yield hasKey
        ? optional(keyQuestion(`Your ${label} API key, or nothing to keep the one that you have`))
        : keyQuestion(`Your ${label} API key`);
    },
  };
}

export const FORMS: readonly RouteForm[] = [
  keyForm(OPENROUTER.id, OPENROUTER.owner, "Three vendors on one key, at hosts that keep no data"),
  ...PEER_IDS.map((peer) =>
    keyForm(peer, PEERS[peer].vendor, `${PEERS[peer].defaultModel}, with the vendor's own key`),
  ),
  {
    id: "azure",
    label: "Azure OpenAI",
    detail: "A deployment in your Azure resource",
    service: "azure",
    *questions(situation) {
      yield alsoTaking((text) => AZURE_RESOURCE.test(text), field("base_url", "The resource's name, or its URL"));
      yield field("model", "The deployment's name");
      const { model = "" } = situation.answers;
      yield field("served_model", `The model that is deployed there, such as ${PEERS.codex.defaultModel}`, {
        proposal: makerOf(model) === null ? undefined : model,
      });
      yield* signIn(situation, {
        ways: ["key", "variable", "command"],
        variable: "AZURE_OPENAI_API_KEY",
        command: "az account get-access-token --resource https://ai.azure.com --query accessToken --output tsv",
      });
      yield* priceAndName(situation, "azure");
    },
  },
  {
    id: "bedrock",
    label: "Claude on Amazon Bedrock",
    detail: "With a Bedrock API key",
    service: "bedrock",
    *questions(situation) {
      yield regionQuestion("The AWS region", "us-east-1");
      const proposal = `global.anthropic.${PEERS.claude.defaultModel}`;
      yield* modelOf(PEERS.claude.vendor, situation, "The inference profile's ID or ARN", proposal);
      yield* signIn(situation, { ways: ["key", "variable", "command"], variable: "AWS_BEARER_TOKEN_BEDROCK" });
      yield* priceAndName(situation, "bedrock");
    },
  },
  vertexForm("claude", "Claude", ["command", "variable"]),
  vertexForm("gemini", "Gemini", ["command", "key", "variable"]),
  {
    id: "endpoint",
    label: "Another server",
    detail: "Ollama, llama.cpp, vLLM or a gateway that speaks OpenAI's Chat Completions",
    *questions(situation) {
      yield field("base_url", "Its URL, with the version, such as http://127.0.0.1:11434/v1");
      yield* signIn(situation, { ways: ["none", "key", "variable", "command"] });
      yield field("model", "The model");
      const { model = "", base_url: url = "" } = situation.answers;
      if (makerOf(model) === null)
        yield optional(field("served_model", "If that is an alias, the model that it stands for; else nothing"));
      const isLocal = /^(localhost|127\.[\d.]+|\[::1\])$/.test(URL.parse(url)?.hostname ?? "");
      yield field("context_tokens", "The window that the server gives it, in tokens", {
        proposal: traitsOf(situation.answers.served_model || model).contextTokens?.toString(),
      });
      yield* priceAndName(situation, isLocal ? "local" : "gateway", isLocal);
    },
  },
];

/** The entry for the user's list. An answer that was not asked for counts too, if it is one of an endpoint's fields. */
export function entryOf({ service }: RouteForm, answers: Answers): Record<string, unknown> {
  const given: Record<string, string | undefined> = { ...answers, service };
  const { region = "", base_url: url = "" } = answers;
  if (isUrl(region)) Object.assign(given, { base_url: region, region: undefined });
  if (service === "azure" && AZURE_RESOURCE.test(url)) given.base_url = `https://${url}.openai.azure.com`;
  if (given.served_model === given.model) given.served_model = undefined;
  const fields = Object.entries(ENDPOINT_FIELDS).flatMap(([name, { schema }]) => {
    const text = given[name];
    return text ? [[name, schema.safeParse(text).data ?? text]] : [];
  });
  return Object.fromEntries(fields);
}
