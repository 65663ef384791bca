import { codeOf, messageOf } from "../base/errors";
import { PeerError, type Problem, type ProblemKind } from "../model/problem";

/** What was seen of one HTTP exchange, beneath the SDK. */
export interface Exchange {
  attempted: boolean;
  response: Pick<Response, "status" | "headers"> | null;
  /** Why no response came. */
  error: unknown;
}

const LONGEST_DETAIL = 300;

const OUT_OF_CREDIT =
  /insufficient_quota|spend_limit|usage_limit_exceeded|credit_balance|billing_error|credit balance|payment_required|insufficient balance|\bcredits\b|spending limit|PerDay/i;
const RATE_LIMITED = /rate_limit|slow_down|RESOURCE_EXHAUSTED/;
const OVERLOADED = /overloaded|provider_unavailable/i;
const BAD_KEY = /api[ _-]?key|API_KEY_INVALID/i;
const NO_MODEL =
  /model_not_found|model.{0,80}(not (be )?found|not exist|not supported|invalid\b)|(invalid|unknown|not a valid) model|on-demand throughput/i;
const BAD_FIELD = /unsupported[_ ](parameter|value)|Extra inputs are not permitted/i;
/** Google's quota of none, Anthropic's rule on retention, and OpenAI's on projects and on verification. */
const NOT_IN_TIER =
  /\blimit: 0\b|data retention|(not have|no) access to (the )?model|must be verified to use the model/i;
const FLAGGED = /invalid_prompt|content_policy|content_filter|cyber_policy|usage polic|content exists risk|moderation/i;
const CERTIFICATE = /CERT|SELF_SIGNED|UNABLE_TO_(VERIFY|GET_ISSUER)|ERR_TLS_/;
const NOT_CONNECTED =
  /ECONNREFUSED|ENOTFOUND|EAI_|E(HOST|NET)UNREACH|EADDRNOTAVAIL|^ETIMEDOUT ETIMEDOUT$|connect E[A-Z]+|ERR_SSL_|EPROTO|before secure TLS/;

const PHRASES = {
  key: "was refused for its key",
  workspace: "has a key that needs the right workspace named",
  quota: "is out of credit or quota",
  rate_limit: "is rate-limited",
  model: "has no such model for this key",
  rejected: "turned the request away",
  unavailable: "is unavailable",
  network: "could not be reached",
  proxy: "could not be reached through the proxy",
  certificate: "has a certificate that is not trusted",
  refusal: "refused to review",
  broken_stream: "broke off its reply",
} satisfies Partial<Record<ProblemKind, string>>;

export function problemOf(kind: keyof typeof PHRASES, detail: string): Problem {
  return withDetail(kind, PHRASES[kind], detail);
}

function withDetail(kind: ProblemKind, phrase: string, detail: string): Problem {
  const line = detail.replace(/\s+/g, " ").trim().replace(/\.$/, "");
  const short = line.length > LONGEST_DETAIL ? `${line.slice(0, LONGEST_DETAIL)}…` : line;
  return { kind, message: short === "" ? phrase : `${phrase} (${short})` };
}

/** Names the cause of what an SDK threw. `mask` runs before any text is shortened, so that no half key is left. */
export function diagnose(
  thrown: unknown,
  exchange: Exchange,
  { proxy, replyBegan, mask }: { proxy: string | null; replyBegan: boolean; mask: (text: string) => string },
): Problem {
  if (thrown instanceof PeerError) return withDetail(thrown.kind, thrown.message, mask(thrown.detail));
  if (!exchange.attempted) return problemOf("rejected", mask(messageOf(thrown)));
  if (exchange.response === null) return diagnoseConnection(exchange.error ?? thrown, proxy, mask);
  const { status } = exchange.response;
  const body = `${messageOf(thrown)} ${JSON.stringify((thrown as { error?: unknown } | null)?.error ?? "")}`;
  const words = mask(vendorWords(thrown));
  if (status >= 300) return problemOf(kindOfStatus(status, body), `HTTP ${status}: ${words.replace(/^\d{3} /, "")}`);
  return problemOf(kindInStream(body, replyBegan), words);
}

/** A proxy or a gateway that wants a sign-in answers with a page of its own, and passes nothing on. */
export function webPageProblem({ response }: Exchange): Problem | null {
  const isPage = response?.status === 200 && /^text\/html/i.test(response.headers.get("content-type") ?? "");
  return isPage ? problemOf("network", "a web page answered in place of the API; it may want a sign-in") : null;
}

/** An error inside a 200. Only one that comes before any reply, and names a limit or an overload, turns the request away. */
export function kindInStream(body: string, replyBegan: boolean): keyof typeof PHRASES {
  if (FLAGGED.test(body)) return "refusal";
  if (replyBegan) return "broken_stream";
  if (NOT_IN_TIER.test(body)) return "model";
  if (OUT_OF_CREDIT.test(body)) return "quota";
  if (OVERLOADED.test(body)) return "unavailable";
  return RATE_LIMITED.test(body) ? "rate_limit" : "broken_stream";
}

export function kindOfStatus(status: number, body: string): keyof typeof PHRASES {
  if (status === 407) return "proxy";
  // A gateway gave up waiting, so the vendor may have done the work.
  if (status === 504 || status === 524) return "broken_stream";
  if (status >= 500 || status === 408 || status === 409) return "unavailable";
  if (NOT_IN_TIER.test(body)) return "model";
  if (/anthropic-workspace-id/.test(body)) return "workspace";
  if (status === 402 || OUT_OF_CREDIT.test(body)) return "quota";
  if (status === 429) return "rate_limit";
  if (status === 401) return "key";
  if (FLAGGED.test(body)) return "refusal";
  if (BAD_FIELD.test(body)) return "rejected";
  if (status === 404 || NO_MODEL.test(body)) return "model";
  return status === 403 || BAD_KEY.test(body) ? "key" : "rejected";
}

function diagnoseConnection(error: unknown, proxy: string | null, mask: (text: string) => string): Problem {
  const detail = mask(messageOf(error)).replace(/^request to \S+ failed, reason: ?/, "") || (codeOf(error) ?? "");
  const all = `${codeOf(error) ?? ""} ${detail}`;
  if (CERTIFICATE.test(all)) return problemOf("certificate", detail);
  if (/the proxy answered|proxies|proxy connection/i.test(all)) return problemOf("proxy", detail);
  if (!NOT_CONNECTED.test(all)) return problemOf("broken_stream", detail);
  const via = proxy === null ? null : URL.parse(proxy);
  const atProxy =
    via !== null && (via.port && /:\d+/.test(detail) ? detail.includes(`:${via.port}`) : detail.includes(via.hostname));
  return problemOf(atProxy ? "proxy" : "network", detail);
}

/** Google's SDK puts the whole JSON body in its message, sometimes twice encoded. */
function vendorWords(thrown: unknown): string {
  const message = (thrown as { apiMessage?: string } | null)?.apiMessage ?? messageOf(thrown);
  return (
    /^[^{]*\{"error":\{(?:"code":\d+,)?"message":"((?:[^"\\]|\\.)*)"/
      .exec(message)?.[1]
      ?.replace(/\\n/g, " ")
      .replace(/\\(.)/g, "$1") ?? message
  );
}

/** How long the vendor asks us to wait, if it says. */
export function retryAfterMs(thrown: unknown, { response }: Exchange): number | null {
  if (thrown instanceof PeerError) return thrown.retryAfterMs;
  const [milliseconds, after] = [response?.headers.get("retry-after-ms"), response?.headers.get("retry-after")];
  const waits = [
    Number(milliseconds ?? Number.NaN),
    Number(after ?? Number.NaN) * 1000,
    Date.parse(after ?? "") - Date.now(),
    Number(/retryDelay\W+([\d.]+)s/.exec(messageOf(thrown))?.[1]) * 1000,
  ];
  const wait = waits.find(Number.isFinite);
  return wait === undefined ? null : Math.max(0, wait);
}
