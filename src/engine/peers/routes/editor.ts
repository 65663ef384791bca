import { codeOf, messageOf } from "../../base/errors";
import { isEditorPeer } from "../../model/catalog";
import { makerOf } from "../../model/model-names";
import { PeerError, type ProblemKind } from "../../model/problem";
import type { Driver } from "../connection";
import { type Peer, SUBSCRIPTION } from "./peer";
import type { EditorModel, Route } from "./route";

export const EDITOR_ROUTE: Route = {
  find: (name, { editorModels }) => (isEditorPeer(name) ? editorPeer(name, editorModels) : null),
  names: ({ editorModels }) => (editorModels ?? []).map(editorPeerId),
};

function editorPeerId({ provider, id }: EditorModel): string {
  return `${provider}/${id}`;
}

/** `offered` is null outside the editor. */
function editorPeer(peer: string, offered: readonly EditorModel[] | null): Peer {
  const slash = peer.indexOf("/");
  const [provider, name] = [peer.slice(0, slash), peer.slice(slash + 1)];
  const model = offered?.find((candidate) => editorPeerId(candidate) === peer);
  const vendor = makerOf(name) ?? (model && !/auto/i.test(name) ? makerOf(model.family) : null);
  return {
    peer,
    kind: "editor",
    model: name,
    vendor,
    owner: null,
    host: `the editor's ${provider} models`,
    route: model ? { driver: driverFor(model) } : null,
    // Its limit is for the input alone, and the editor takes none for the output.
    models: model
      ? [{ name, vendor, effort: null, maxOutputTokens: 0, contextTokens: model.maxInputTokens, tariff: SUBSCRIPTION }]
      : [],
    unavailable: model
      ? null
      : { kind: "model", message: offered ? "is no longer offered by the editor" : "can be called only in the editor" },
  };
}

function driverFor(model: EditorModel): Driver {
  return {
    check: async () => {},
    async stream({ prompt }, transcript, signal) {
      try {
        // Extensions cannot send a system message.
        for await (const piece of model.stream([{ role: "user", text: prompt.system }, ...prompt.messages], signal)) {
          transcript.text += piece;
          transcript.progress(piece);
        }
      } catch (error) {
        throw problemOf(error, transcript.text !== "");
      }
      // A cancelled stream ends as quietly as a whole one.
      if (!signal.aborted) transcript.ending = "complete";
    },
  };
}

const BEFORE_A_REPLY: [ProblemKind, string, RegExp][] = [
  ["key", "was not allowed by you", /^NoPermissions/],
  [
    "model",
    "is no longer offered by the editor",
    /^NotFound|model.{0,40}(not (be )?found|not supported|not available)/i,
  ],
  ["rate_limit", "is rate-limited", /rate.?limit/i],
  ["quota", "is out of quota", /^Blocked|quota/i],
];

/** Providers have few codes, and say the rest in words. */
function problemOf(error: unknown, replyBegan: boolean): PeerError {
  const words = `${codeOf(error) ?? ""} ${(error as Error | null)?.name} ${messageOf(error)}`;
  if (/filter|off.?topic|responsible ai/i.test(words))
    return new PeerError("refusal", "refused to review", messageOf(error));
  if (/response too long|length limit/i.test(words))
    return new PeerError("cut_off", "was cut off before the end of its reply");
  const [kind, phrase] =
    (replyBegan ? undefined : BEFORE_A_REPLY.find(([, , pattern]) => pattern.test(words))) ??
    (["broken_stream", "broke off its reply"] as const);
  return new PeerError(kind, phrase, messageOf(error));
}
