import { codeOf, messageOf } from "../../base/errors";
import { type ApiPeerId, isEditorPeer, isOnOwnKey, PEER_IDS, PEERS, UNKNOWN_MODEL } from "../../model/catalog";
import { makerOf, traitsOf } from "../../model/model-names";
import { PeerError, type ProblemKind } from "../../model/problem";
import type { Message } from "../../model/prompt";
import type { Driver } from "../connection";
import { noPrice, type Peer, type PricedModel, SUBSCRIPTION } from "./peer";
import type { EditorModel, Route, RouteContext } from "./route";

/** Copilot Chat lists these for its own agents. To an extension they answer nothing. */
const MUTE = /^(copilotcli|claude-code)\//;
/** Copilot's own helpers, which its model picker hides. They are all that a free plan has beside "auto". */
const HIDDEN = /^copilot\/(gpt-4o-mini$|copilot-)/;
/** "auto" picks a model for each call. Ollama cuts a prompt to a window that the editor is not told. */
const NEVER_A_VENDOR = /^ollama\/|\/.*auto/i;
/** Copilot adds instructions of its own, and takes their length off the stated limit once more. */
const PROVIDERS_TOKENS = 500;
const TOKENS_AROUND_A_MESSAGE = 4;
const LONGEST_KNOWN_REPLY_TOKENS = 128_000;
/** Copilot blocks an extension for a time that it does not tell. This many of the usual first wait is 15 s. */
const BLOCKED_WAITS = 30;

export const EDITOR_ROUTE: Route = {
  find: (name, context) => (isEditorPeer(name) ? editorPeer(name, context) : null),
  names: ({ editorModels }) => (editorModels ?? []).map(editorPeerId).filter((peer) => !HIDDEN.test(peer)),
};

function editorPeerId({ provider, id }: EditorModel): string {
  return `${provider}/${id}`;
}

/** Under which key and name a model's price is found: its maker's, or else that of the API which the others copy. */
export function priceEntryOf({ model, vendor }: Pick<Peer, "model" | "vendor">): { key: ApiPeerId; name: string } {
  const key = PEER_IDS.find((peer) => PEERS[peer].vendor === vendor) ?? "codex";
  const name = model.slice(model.lastIndexOf("/") + 1);
  return { key, name: key === "claude" ? name.replaceAll(".", "-") : name };
}

function editorPeer(peer: string, context: RouteContext): Peer {
  const slash = peer.indexOf("/");
  const [provider, name] = [peer.slice(0, slash), peer.slice(slash + 1)];
  const model = context.editorModels?.find((candidate) => editorPeerId(candidate) === peer);
  const vendor = NEVER_A_VENDOR.test(peer) ? null : (makerOf(name) ?? makerOf(model?.family ?? ""));
  const known = {
    peer,
    kind: "editor",
    model: name,
    vendor,
    owner: null,
    host: `the editor's ${provider} models`,
  } as const;
  const absent = (message: string): Peer => ({
    ...known,
    route: null,
    models: [],
    unavailable: { kind: "model", message },
  });
  if (context.editorModels === null) return absent("can be called only in the editor");
  if (MUTE.test(peer)) return absent("answers only in Copilot's own chat");
  if (model === undefined) return absent("is no longer offered by the editor");
  const priced = pricedModel(known, model, context);
  return {
    ...known,
    route: { driver: driverFor(model, BLOCKED_WAITS * context.settings.retry.baseDelayMs) },
    models: priced ? [priced] : [],
    unavailable: priced ? null : noPrice(name),
  };
}

/** Null for a model on the user's own key whose price is not known. */
function pricedModel(
  known: Pick<Peer, "peer" | "model" | "vendor">,
  { provider, maxInputTokens, countTokens }: EditorModel,
  { settings, pricing }: RouteContext,
): PricedModel | null {
  const { key, name } = priceEntryOf(known);
  // The editor states a limit for the input alone, so the window is that and room for a reply.
  const maxOutputTokens = Math.min(settings.maxOutputTokens, maxInputTokens);
  const limits = { maxOutputTokens, contextTokens: maxInputTokens + maxOutputTokens };
  const model = { name: known.model, vendor: known.vendor, effort: null, countTokens, ...limits };
  if (!isOnOwnKey(known.peer)) {
    const creditTariff = provider === "copilot" ? pricing.tariff(key, name, { rates: new Map() }) : null;
    return { ...model, tariff: SUBSCRIPTION, ...(creditTariff && { creditTariff }) };
  }
  const tariff = pricing.tariff(key, name, settings.peers[key]);
  const traits = traitsOf(name);
  const unlimitedOutputTokens = traits === UNKNOWN_MODEL ? LONGEST_KNOWN_REPLY_TOKENS : traits.maxOutputTokens;
  return tariff && { ...model, tariff, unlimitedOutputTokens };
}

function driverFor(model: EditorModel, blockedMs: number): Driver {
  return {
    check: async () => {},
    async stream({ prompt }, transcript, signal) {
      // Extensions cannot send a system message.
      const messages: Message[] = [{ role: "user", text: prompt.system }, ...prompt.messages];
      try {
        await requireRoom(model, messages);
        for await (const piece of model.stream(messages, signal)) {
          transcript.text += piece;
          transcript.progress(piece);
        }
      } catch (error) {
        throw error instanceof PeerError ? error : problemOf(error, transcript.text !== "", blockedMs);
      }
      // A cancelled stream ends as quietly as a whole one.
      if (!signal.aborted) transcript.ending = "complete";
    },
  };
}

const TOO_LONG = "has too small a window for the prompt, which was not sent";

/** Copilot drops the oldest messages that do not fit, and answers as if it had read them. */
async function requireRoom({ maxInputTokens, countTokens }: EditorModel, messages: Message[]): Promise<void> {
  const room = maxInputTokens - PROVIDERS_TOKENS - messages.length * TOKENS_AROUND_A_MESSAGE;
  const sum = (sizes: number[]): number => sizes.reduce((total, size) => total + size, 0);
  // No tokenizer makes more than one token of a byte.
  if (countTokens === undefined || sum(messages.map(({ text }) => Buffer.byteLength(text))) <= room) return;
  const tokens = sum(await Promise.all(messages.map(({ text }) => countTokens(text))));
  if (tokens > room) throw new PeerError("rejected", TOO_LONG, `${tokens} tokens, with room for ${room}`);
}

const BEFORE_A_REPLY: [ProblemKind, string, RegExp][] = [
  ["key", "was not allowed by you", /^NoPermissions/],
  [
    "model",
    "is no longer offered by the editor",
    /^NotFound|not found for model|model.{0,40}(not (be )?found|not supported|not available)/i,
  ],
  ["rejected", TOO_LONG, /exceeds token limit|prompt is too long/i],
  ["rate_limit", "is rate-limited", /rate.?limit/i],
  ["quota", "is out of quota", /quota|credit balance/i],
  ["rate_limit", "is blocked for a while, after too many requests", /^Blocked/],
];

/** Providers have few codes, and say the rest in words. */
function problemOf(error: unknown, replyBegan: boolean, blockedMs: number): PeerError {
  const words = `${codeOf(error) ?? ""} ${(error as Error | null)?.name} ${messageOf(error)}`;
  if (/filter|off.?topic|responsible ai/i.test(words))
    return new PeerError("refusal", "refused to review", messageOf(error));
  if (/response too long|length limit/i.test(words))
    return new PeerError("cut_off", "was cut off before the end of its reply");
  const [kind, phrase] =
    (replyBegan ? undefined : BEFORE_A_REPLY.find(([, , pattern]) => pattern.test(words))) ??
    (["broken_stream", "broke off its reply"] as const);
  return new PeerError(kind, phrase, messageOf(error), kind === "rate_limit" ? blockedMs : null);
}
