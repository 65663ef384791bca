import { createInterface } from "node:readline/promises";
import { type Engine, formatUsd, listed, messageOf, type PreparedReview, parseAmount, UserError } from "../engine";

export function isInteractive(engine: Engine): boolean {
  return (
    engine.hasPerson &&
    process.stdin.isTTY === true &&
    process.stderr.isTTY === true &&
    !process.stdin.readableEnded &&
    !process.env.CI
  );
}

function declined(): UserError {
  return new UserError("Nothing was sent. Choose who gets the code with --peers.");
}

async function ask(question: string): Promise<string> {
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  const closed = new Promise<null>((resolve) => terminal.once("close", () => resolve(null)));
  const answer = await Promise.race([terminal.question(question).catch(() => null), closed]);
  terminal.close();
  if (answer === null) throw declined();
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

/** Asks once for the ceiling, and once for each new recipient. Returns the ceiling if it was asked for. */
export async function askFirstQuestions(engine: Engine, prepared: PreparedReview): Promise<number | null> {
  const unconfirmed = prepared.unconfirmedRecipients();
  if (unconfirmed.length > 0) {
    if (!/^y(es)?$/i.test(await ask(`Your code will go to ${listed(unconfirmed)}. Send it? [y/N] `))) throw declined();
    prepared.confirmRecipients();
  }
  if (!prepared.needsCeiling) return null;

  const { usualUsd, worstUsd, proposedCeilingUsd } = prepared.plan;
  process.stderr.write(
    `The first round should cost about ${formatUsd(usualUsd)}, and ${formatUsd(worstUsd)} at most.\n`,
  );
  const usd = await askDollars(
    `The most that one review may cost, in US dollars [${proposedCeilingUsd}]: `,
    String(proposedCeilingUsd),
  );
  engine.saveCeiling("review", usd);
  return usd;
}
