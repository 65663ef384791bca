import { createInterface } from "node:readline/promises";
import {
  type AnyRequest,
  type Engine,
  formatUsd,
  listed,
  messageOf,
  oneLine,
  type PanelOffer,
  type Plan,
  type PreparedReview,
  parseAmount,
  UserError,
  whyCeilingIsTooLow,
} from "../engine";

const DECLINED = "Nothing was sent. Choose who gets the code with --peers.";
const USE_ONCE = "Use that panel for this review?";

export function isInteractive(engine: Engine): boolean {
  return (
    engine.hasPerson &&
    process.stdin.isTTY === true &&
    process.stderr.isTTY === true &&
    !process.stdin.readableEnded &&
    !process.env.CI
  );
}

/** `ifEnded` is the error for an input that ends unanswered. */
export async function ask(question: string, ifEnded = DECLINED): Promise<string> {
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  const closed = new Promise<null>((resolve) => terminal.once("close", () => resolve(null)));
  const answer = await Promise.race([terminal.question(question).catch(() => null), closed]);
  terminal.close();
  if (answer === null) throw new UserError(ifEnded);
  return answer.trim();
}

/** Asks until the answer is an amount. */
export async function askDollars(question: string, ifEmpty = ""): Promise<number> {
  for (;;) {
    const answer = await ask(question);
    try {
      return parseAmount(answer || ifEmpty);
    } catch (error) {
      process.stderr.write(`${messageOf(error)}\n`);
    }
  }
}

export async function agrees(question: string, ifEnded?: string): Promise<boolean> {
  return /^y(es)?$/i.test(await ask(`${question} [y/N] `, ifEnded));
}

export interface Answers {
  /** Another one, if the user has taken a panel that fits. */
  prepared: PreparedReview;
  /** The ceiling, if it was asked for. */
  answeredUsd: number | null;
}

/** Asks once for the ceiling, and once for each new recipient. Returns the ceiling if it was asked for. */
export async function askFirstQuestions(engine: Engine, prepared: PreparedReview): Promise<number | null> {
  return (await askBeforeStart(engine, prepared)).answeredUsd;
}

/** With the `request`, a panel that fits is offered where the ceiling is too low. */
export async function askBeforeStart(engine: Engine, prepared: PreparedReview, request?: AnyRequest): Promise<Answers> {
  const unconfirmed = prepared.unconfirmedRecipients();
  if (unconfirmed.length > 0) {
    if (!(await agrees(`Your code will go to ${listed(unconfirmed)}. Send it?`))) throw new UserError(DECLINED);
    prepared.confirmRecipients();
  }
  if (prepared.needsCeiling) return askCeiling(engine, prepared, request);
  const offer = await offerUnder(engine, prepared.plan, request);
  const isTaken = offer !== null && (await agrees(USE_ONCE));
  return { prepared: isTaken ? offer.prepared : prepared, answeredUsd: null };
}

/** Only a ceiling under which the review begins is saved. */
async function askCeiling(engine: Engine, prepared: PreparedReview, request?: AnyRequest): Promise<Answers> {
  const { plan } = prepared;
  const { usualUsd, leastCeilingUsd, proposedCeilingUsd } = plan;
  say(
    `The first round should cost about ${formatUsd(usualUsd)}, and needs a ceiling of ${formatUsd(leastCeilingUsd)} or more.`,
  );
  for (;;) {
    const usd = await askDollars(
      `The most that one review may cost, in US dollars [${proposedCeilingUsd}]: `,
      String(proposedCeilingUsd),
    );
    const tooLow = whyCeilingIsTooLow(plan, usd);
    if (tooLow === null) {
      engine.saveCeiling("review", usd);
      return { prepared, answeredUsd: usd };
    }
    const offer = await offerUnder(engine, plan, request, usd);
    if (offer === null) say(tooLow);
    else if (await agrees(offer.canBeSaved ? "Save that panel, with this ceiling?" : USE_ONCE)) {
      if (offer.canBeSaved) {
        await engine.saveReviewers(offer.peers.map((peer) => ({ peer })));
        engine.saveCeiling("review", usd);
      }
      return { prepared: offer.prepared, answeredUsd: usd };
    }
  }
}

/** Where the ceiling is too low and another panel would fit, says both. */
export async function offerUnder(
  engine: Engine,
  plan: Plan,
  request: AnyRequest | undefined,
  ceilingUsd = plan.ceilingUsd,
): Promise<PanelOffer | null> {
  const tooLow = whyCeilingIsTooLow(plan, ceilingUsd);
  if (tooLow === null || request === undefined || ceilingUsd === null) return null;
  const offer = await engine.affordablePanel(request, plan, ceilingUsd);
  if (offer) say(`${tooLow} ${offer.text}`);
  return offer;
}

export function say(text: string): void {
  process.stderr.write(`${oneLine(text)}\n`);
}
