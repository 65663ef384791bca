// Dry runs of each repository's last commits, merges aside: what fails, what is called a secret, and what is masked or
// not sent.
import { execFileSync } from "node:child_process";
import { basename, resolve } from "node:path";
import { parseArgs } from "node:util";
import { messageOf } from "../src/engine";
import { hasMask } from "../src/engine/subject/secrets/mask";
import { World } from "../test/support/world";
import { scoped } from "./measure";

// The figure in docs/tested.md is of --count 200 on these. The scanner was tuned on their newest files.
//   better-auth/better-auth 451aa4b6e, caddyserver/caddy 0cf03d32f, curl/curl 5c61e1686, dani-garcia/vaultwarden 46d71107f,
//   encode/django-rest-framework 751a19fe1, heartcombo/devise 7ca7ed9c1, jellyfin/jellyfin c3ed1407c,
//   laravel/framework bd71b45fb, louislam/uptime-kuma 6398a9581, spring-projects/spring-security d449950b3
const USAGE = "Usage: npm run bench:commits -- [--count 100] [--skip 0] [--masked] [--aside] REPOSITORY...";

const { values: options, positionals: repositories } = parseArgs({
  allowPositionals: true,
  options: {
    count: { type: "string", default: "100" },
    skip: { type: "string", default: "0" },
    masked: { type: "boolean" },
    aside: { type: "boolean" },
  },
});

const NO_COMMITS = { commits: 0, failed: 0, "with a critical finding": 0, "with a mask": 0, "with an unread file": 0 };
type Tally = typeof NO_COMMITS;

function git(folder: string, ...args: string[]): string {
  return execFileSync("git", ["-C", folder, ...args], { encoding: "utf8" }).trim();
}

async function dryRun(world: World, folder: string, ref: string): Promise<(keyof Tally)[]> {
  const say = (what: string, text: string): void =>
    console.log(`${what}\t${basename(folder)} ${ref.slice(0, 9)}\t${text}`);
  const plan = await world.plan({ folder, target: { kind: "commit", ref } }).catch(messageOf);
  if (typeof plan === "string") {
    say("failed", plan);
    return ["failed"];
  }
  const maskedLines = [...new Set(plan.sent.split("\n").filter(hasMask))];
  for (const { path, line, quote } of plan.addedSecrets) say("critical", `${path}:${line} ${quote.slice(0, 200)}`);
  if (options.masked) for (const line of maskedLines) say("masked", line.slice(0, 200));
  for (const { path, reason, unread } of options.aside ? plan.files : [])
    if (reason !== null) say(unread ? "unread" : "aside", `${path} (${reason})`);
  return [
    ...(plan.addedSecrets.length > 0 ? (["with a critical finding"] as const) : []),
    ...(maskedLines.length > 0 ? (["with a mask"] as const) : []),
    ...(plan.files.some(({ unread }) => unread) ? (["with an unread file"] as const) : []),
  ];
}

async function main(): Promise<void> {
  if (repositories.length === 0 || !/^\d+ \d+$/.test(`${options.count} ${options.skip}`)) throw new Error(USAGE);
  const total = { ...NO_COMMITS };
  const tallies: Record<string, Tally> = {};
  await scoped(async (scope) => {
    const world = await World.empty(scope);
    for (const folder of repositories.map((name) => resolve(name))) {
      const tally = { ...NO_COMMITS };
      tallies[`${basename(folder)} ${git(folder, "rev-parse", "HEAD").slice(0, 9)}`] = tally;
      const refs = git(
        folder,
        "rev-list",
        "--no-merges",
        `--max-count=${options.count}`,
        `--skip=${options.skip}`,
        "HEAD",
      );
      for (const ref of refs.split("\n").filter(Boolean)) {
        for (const column of ["commits" as const, ...(await dryRun(world, folder, ref))]) {
          tally[column]++;
          total[column]++;
        }
      }
    }
  });
  console.table({ ...tallies, all: total });
  if (total.failed > 0) process.exitCode = 1;
}

main().catch((error: unknown) => {
  console.error(messageOf(error));
  process.exitCode = 1;
});
