// One whole review through the real SDKs, with mishaps, judged by what the servers sent.
import assert from "node:assert/strict";
import type { TestContext } from "node:test";
import { editsOf, type Report } from "../../src/engine";
import { Vendors } from "../support/vendors";
import { World } from "../support/world";
import { Bill, micros, PANEL, TARIFF_ENV } from "./billing";
import { CASTS, type Cast, type Protocol } from "./casts";
import { Dice, SEED, Tally } from "./chance";
import { Deadlines, TIMEOUT_MS } from "./deadlines";
import { MISHAPS, type Mishap } from "./mishaps";
import type { Played } from "./voters";

const AMPLE_USD = 50;
const USUAL_CALL_USD = 0.0065;
/** No protocol's limits allow as many. A review that reaches it is cancelled, and fails the test. */
const ENDLESS_CALLS = 400;

interface Trial {
  cast: Cast;
  dice: Dice;
  ceilingUsd: number;
  played: Played[];
  bill: Bill;
  id: string;
}

const isApproval = (report: Report): boolean =>
  (report.verdict === "approved" && !report.stale) || report.opinion?.status === "clean";

export class Trials {
  readonly outcomes = new Tally();
  readonly mishaps = new Tally();

  private constructor(
    private readonly world: World,
    private readonly deadlines: Deadlines,
  ) {}

  static async open(t: TestContext): Promise<Trials> {
    const world = await World.withChange(t, PANEL);
    Object.assign(world.env, TARIFF_ENV, { CROSS_REVIEW_TIMEOUT_MS: String(TIMEOUT_MS) });
    return new Trials(world, new Deadlines(t));
  }

  /** Throws if an oracle objects. */
  async run(protocol: Protocol, nth: number): Promise<void> {
    const name = `${protocol}-${nth}`;
    const dice = new Dice(name);
    const cast = CASTS[protocol](this.world, dice, name);
    // A lone call reserves more than it costs, and would never start.
    const tightUsd = Number(
      (Math.max(2, cast.usualCalls) * USUAL_CALL_USD * (0.3 + dice.fraction("ceiling"))).toFixed(4),
    );
    const ceilingUsd = dice.pick("tight", [tightUsd, AMPLE_USD]);
    const trial: Trial = { cast, dice, ceilingUsd, played: [], bill: new Bill(), id: "" };
    // A server of its own, since a request of a cancelled review can arrive late.
    const vendors = await Vendors.start();
    Object.assign(this.world.env, vendors.env(PANEL));
    this.script(vendors, trial);
    try {
      this.count(trial, await this.review(trial));
    } catch (error) {
      const moves = trial.played.map(({ peer, move, version }) => `${peer}: ${move} ${version}`).join("\n");
      throw new Error(`${name} of FAULTS_SEED=${SEED}: ${error}\n${moves}`, { cause: error });
    } finally {
      await vendors.close();
      this.deadlines.forgetHangs();
    }
  }

  private script(vendors: Vendors, trial: Trial): void {
    const { cast, dice, played, bill } = trial;
    const mishapRate = Math.min(0.6, dice.pick("mishaps", [0.3, 1, 1, 3]) / cast.usualCalls);
    const kinds = Object.keys(MISHAPS) as Mishap[];
    // In a quarter of the reviews one vendor fails every time, which outlasts the retries.
    const broken = { peer: PANEL[dice.below("broken", 4 * PANEL.length)], by: dice.pick("by", kinds) };
    vendors.scripts.all = (call) => {
      const [{ peer }, version] = [call, cast.versionIn(call)];
      const turn = `${peer} ${version} ${played.filter((one) => one.peer === peer && one.version === version).length}`;
      const byChance = dice.fraction(`fails ${turn}`) < mishapRate ? dice.pick(`mishap ${turn}`, kinds) : null;
      const mishap = played.length >= ENDLESS_CALLS ? "cancel" : (byChance ?? (peer === broken.peer && broken.by));
      if (!mishap) {
        const { move, reply } = cast.answer(call, turn);
        played.push({ peer, move, version });
        return bill.charge(call, reply);
      }
      played.push({ peer, move: mishap, version });
      this.mishaps.add(mishap);
      if (mishap === "hang") this.deadlines.noteHang();
      if (mishap === "cancel") this.world.engine.cancel(trial.id);
      return bill.charge(call, MISHAPS[mishap](cast.approval(call).reply as object));
    };
  }

  private async review(trial: Trial): Promise<Report> {
    const { engine } = this.world;
    const { cast, dice, ceilingUsd: maxCostUsd, played } = trial;
    const { id, done } = await (await engine.prepare({ ...cast.request, maxCostUsd })).start();
    trial.id = id;
    let report = await this.judge(trial, await done);
    for (let resumes = dice.pick("resumes", [0, 1, 2, 4]); resumes > 0 && !isApproval(report); resumes--) {
      // What a cancelled run was sent last, it may not have read.
      if (played.some(({ move }) => move === "cancel")) break;
      report = await this.judge(trial, await this.world.resume(id, { maxCostUsd }));
    }
    return editsOf(report)?.diff ? this.judge(trial, await engine.acceptEdits(id)) : report;
  }

  private async judge({ cast, ceilingUsd, played, bill, id }: Trial, report: Report): Promise<Report> {
    const { engine } = this.world;
    assert.ok(!report.opinion || report.verdict !== "approved", "false approval: an opinion approves nothing");
    if (isApproval(report)) {
      const objection = cast.whyNotApproved(played);
      assert.ok(objection === null, `false approval: ${objection}`);
    }

    const isOver = [report, engine.report(id)].every(({ state }) => state === "finished" || state === "cancelled");
    const isHeld = engine.budget().reservedUsd > 0 || engine.cancel(id);
    assert.ok(isOver && !isHeld && played.length < ENDLESS_CALLS, "left running");

    assert.ok(bill.micros <= micros(ceilingUsd), `over the ceiling: ${bill.micros} of ${micros(ceilingUsd)}`);
    assert.ok(bill.micros <= micros(report.costUsd), `undercounted: ${micros(report.costUsd)} of ${bill.micros}`);

    const due = report.state === "finished" && ceilingUsd === AMPLE_USD ? cast.verdictDue?.(played) : null;
    if (due) assert.equal(report.verdict, due);
    return report;
  }

  private count({ played, bill, ceilingUsd }: Trial, report: Report): void {
    const facts = {
      reviews: true,
      approved: isApproval(report),
      "approved after a mishap": isApproval(report) && played.some(({ move }) => move in MISHAPS),
      "approved after an objection": isApproval(report) && report.findings.length > 0,
      "changes requested": report.verdict === "changes_requested",
      cancelled: report.state === "cancelled",
      "stopped by the ceiling": report.nextSteps.some(({ action }) => action === "raise_ceiling"),
      "billed over 80% of the ceiling": bill.micros > 0.8 * micros(ceilingUsd),
    };
    for (const [fact, holds] of Object.entries(facts)) this.outcomes.add(fact, Number(holds));
    this.outcomes.add("calls", played.length);
  }
}
