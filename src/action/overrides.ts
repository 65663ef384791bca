// A maintainer's decisions on the kept review.
import { type Engine, messageOf, UserError } from "../engine";
import { track } from "./identity";
import { type Command, type Inbox, whyOutdated } from "./inbox";
import type { PullRecord } from "./record";

/** Returns whether the review has changed. A command that cannot be followed is refused, with the reason. */
export async function applyCommand(
  engine: Engine,
  id: string | null,
  command: Command,
  inbox: Inbox,
  { state }: PullRecord,
): Promise<boolean> {
  const { wish, login, comment } = command;
  inbox.settle(command);
  if (wish.kind === "review") return false;
  try {
    if (id === null) throw new UserError("This pull request had no review to overrule.");
    const report = engine.report(id);
    const outdated = whyOutdated(command, report);
    if (outdated !== null) throw new UserError(outdated);
    if (wish.kind === "waive" || wish.kind === "excuse") {
      await engine.override(id, wish);
      return true;
    }
    const finding = inbox.findingOf({ ...command, wish }, track(engine, report));
    if (finding === undefined)
      throw new UserError(wish.finding ? `This review has no finding ${wish.finding}.` : "That finding is closed.");
    if (wish.kind === "reopen") await engine.reopen(id, finding.id);
    else {
      const reason = `${wish.reason} (by ${login}, ${comment.url})`;
      await engine.override(id, { kind: "dismiss", finding: finding.id, reason });
    }
    state.reopened = state.reopened.filter((key) => key !== finding.key);
    if (wish.kind === "reopen") state.reopened.push(finding.key);
    return true;
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    inbox.refuse(command, messageOf(error));
    return false;
  }
}

/** The kept review of older code can bring a dismissal back that has been undone since. */
export async function undoAgain(engine: Engine, id: string, { state }: PullRecord): Promise<void> {
  for (const finding of track(engine, engine.report(id)))
    if (finding.state === "dismissed" && state.reopened.includes(finding.key)) await engine.reopen(id, finding.id);
}
