import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import type { Report } from "../../src/engine";
import { Database } from "../../src/engine/store/database";
import { Store } from "../../src/engine/store/store";
import { CHANGED_LINE, FILE, idOf, isFirstLook, notReady, ready, vote } from "../support/replies";
import { FAULTY_LINE, FAULTY_SPEC, MENDED_LINE, pipelineScript, SPEC_PATH } from "../support/specs";
import { type Behaviour, type Received, type Streamed, Vendors } from "../support/vendors";
import { World } from "../support/world";
import { Bill, micros, PANEL, TARIFF_ENV } from "./billing";
import { Dice, SEED, share, Tally } from "./chance";

interface Job {
  args: string[];
  script(call: Received): Behaviour | Promise<Behaviour>;
  /** How it ends when nothing kills it. */
  verdict: string;
}

const mend = { reply: { edits: [{ quote: FAULTY_LINE, replacement: MENDED_LINE }] } };
const isFaulty = ({ texts }: Received): boolean => texts[1]?.includes(FAULTY_LINE) === true;

/** Each takes several rounds. */
const JOBS: Job[] = [
  {
    args: ["diff"],
    script(call) {
      if (isFirstLook(call)) return call.peer === "codex" ? notReady() : ready();
      return ready(CHANGED_LINE, FILE, { votes: [vote(idOf(call, "Loop reads past the end"), "reject")] });
    },
    verdict: "approved",
  },
  { args: ["spec", SPEC_PATH], script: pipelineScript(), verdict: "changes_requested" },
  {
    args: ["refine", SPEC_PATH, "--mode", "circular"],
    script: (call) => (isFaulty(call) && call.peer === "gemini" ? mend : { reply: { quote: MENDED_LINE.slice(-30) } }),
    verdict: "changes_requested",
  },
];

/** Every reply that the store names, read back from its blob. */
function storedReplies(dataDir: string): { id: string | undefined; replies: string[] } {
  const [database, store] = [new Database(dataDir), new Store(dataDir)];
  try {
    assert.equal(database.one<{ integrity_check: string }>("PRAGMA integrity_check")?.integrity_check, "ok");
    const id = store.summaries(1)[0]?.id;
    const blobs = id === undefined ? [] : store.load(id).calls.flatMap(({ result }) => result?.reply ?? []);
    return { id, replies: blobs.map((blob) => store.blob<string>(blob)) };
  } finally {
    database.close();
    store.close();
  }
}

/** Serves a job into a new store. Each reply has a serial number, so that a stored one tells its request. */
async function serve(world: World, job: Job, name: string, onCall: (count: number) => void) {
  const vendors = await Vendors.start();
  const [bill, questions] = [new Bill(), new Map<string, string>()];
  const dataDir = join(world.folder, name);
  Object.assign(world.env, vendors.env(PANEL), TARIFF_ENV, { CROSS_REVIEW_DATA_DIR: dataDir, CROSS_REVIEW_DEBUG: "1" });
  vendors.scripts.all = async (call) => {
    const { reply: fields } = (await job.script(call)) as Streamed;
    const reply = JSON.stringify({ ...(fields as object), serial: questions.size });
    questions.set(reply, `${call.peer} ${call.prompt}`);
    onCall(questions.size);
    return bill.charge(call, { reply });
  };
  return { vendors, bill, questions, dataDir };
}

/** A whole run, to learn the moments at which a kill can fall: the start, and each request. */
async function rehearse(world: World, job: Job): Promise<number[]> {
  const times = [performance.now()];
  const { vendors } = await serve(world, job, job.args[0] as string, () => times.push(performance.now()));
  const { stdout } = await world.cli(...job.args, "--format", "json").finally(() => vendors.close());
  assert.equal(JSON.parse(stdout).verdict, job.verdict);
  return [...times, performance.now()].slice(1).map((time, nth) => time - (times[nth] as number));
}

/** Returns where the kill fell, or null if the process had ended by then. */
async function killAndResume(world: World, job: Job, gapsMs: number[], name: string): Promise<string | null> {
  const dice = new Dice(name);
  const moment = dice.below("moment", gapsMs.length);
  let kill = (): unknown => running.child.kill("SIGKILL");
  const aim = (count: number): unknown =>
    count === moment && setTimeout(() => kill(), dice.fraction("delay") * (gapsMs[moment] as number));
  const { vendors, bill, questions, dataDir } = await serve(world, job, name, aim);
  const running = world.spawnCli(job.args);
  try {
    aim(0);
    const { code, stderr } = await running.exit;
    kill = () => {};
    if (running.child.signalCode === null && code !== null) return null;

    const { id, replies } = storedReplies(dataDir);
    // A line is logged just before its event is stored, so the next line proves that it was.
    const logged = stderr
      .trimEnd()
      .split("\n")
      .slice(0, -1)
      .filter((line) => / answered: /.test(line));
    assert.ok(replies.length >= logged.length, `${replies.length} of ${logged.length} replies are stored`);
    assert.ok(
      replies.every((reply) => questions.has(reply)),
      "a stored reply is not what a server sent",
    );

    const askedBefore = questions.size;
    const resumed = await world.cli(...(id === undefined ? job.args : ["resume", id]), "--format", "json");
    assert.notEqual(resumed.code, 3, resumed.stderr);
    const report: Report = JSON.parse(resumed.stdout);
    assert.deepEqual([report.state, report.verdict], ["finished", job.verdict]);
    const finished = new Set(replies.map((reply) => questions.get(reply)));
    assert.ok(
      ![...questions.values()].slice(askedBefore).some((one) => finished.has(one)),
      "a finished call was repeated",
    );
    assert.ok(questions.size - askedBefore <= gapsMs.length - 1 - replies.length, "the resume made calls to spare");
    assert.ok(bill.micros <= micros(report.costUsd), "a billed call is not counted");
    if (id === undefined) return "before the review was stored";
    return replies.length === 0 ? "before any reply" : questions.size > askedBefore ? "midway" : "after the last reply";
  } finally {
    await vendors.close();
  }
}

const KILLS = share(3, 100);

test(`after each of ${KILLS} kills the store opens, holds its replies, and resumes without repeating a call`, async (t) => {
  const world = await World.empty(t, PANEL);
  world.repo.commit({ [SPEC_PATH]: FAULTY_SPEC });
  world.repo.write({ [FILE]: `${CHANGED_LINE}\n` });
  const gaps = new Map<Job, number[]>();
  for (const job of JOBS) gaps.set(job, await rehearse(world, job));

  const kills = new Tally();
  for (let nth = 0; kills.of("kills") < KILLS; nth++) {
    const job = JOBS[nth % JOBS.length] as Job;
    const fell = await killAndResume(world, job, gaps.get(job) as number[], `kill-${nth}`).catch((error) => {
      throw new Error(`kill-${nth} of FAULTS_SEED=${SEED}, in ${job.args[0]}: ${error}`, { cause: error });
    });
    for (const name of fell === null ? [] : ["kills", fell]) kills.add(name);
  }
  t.diagnostic(String(kills));
  assert.ok(kills.of("midway") >= KILLS / 5, "too few kills fell between two replies");
});

test("eight processes that open a new store together never pass one day's ceiling", async (t) => {
  for (let race = 0; race < share(1, 10); race++) {
    const world = await World.withChange(t, PANEL);
    const [dice, bill] = [new Dice(`race-${race}`), new Bill()];
    // All eight would cost about $0.19.
    const ceilingUsd = (40 + dice.below("ceiling", 100)) / 1000;
    // Where it is about noon, so that no new day begins.
    const zone = `Etc/GMT${new Date().getUTCHours() < 12 ? "" : "+"}${new Date().getUTCHours() - 12}`;
    Object.assign(world.env, TARIFF_ENV, { CROSS_REVIEW_MAX_DAILY_COST_USD: String(ceilingUsd), TZ: zone });
    world.vendors.scripts.all = (call) => {
      const fate = dice.pick(`${call.peer} ${call.nth}`, [ready(), ready(), { ...ready(), breakOff: "drop" as const }]);
      return bill.charge(call, fate);
    };
    const exits = await Promise.all(
      Array.from({ length: 8 }, (_, nth) => world.cli("diff", "--focus", `look ${nth}`, "--format", "json")),
    );
    for (const { code, stderr } of exits) assert.notEqual(code, 3, stderr);
    const reports = exits.map(({ stdout }): Report => JSON.parse(stdout));
    const counted = reports.reduce((sum, { costUsd }) => sum + micros(costUsd), 0);
    const figures = `billed ${bill.micros}, counted ${counted}, ceiling ${micros(ceilingUsd)}`;
    t.diagnostic(figures);
    assert.ok(bill.micros <= counted && counted <= micros(ceilingUsd), figures);
    assert.ok(bill.micros > 0 && reports.some(({ raise }) => raise?.ceiling === "day"), "the ceiling stopped nobody");
  }
});
