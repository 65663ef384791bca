// The panel's first paint of a very large review: as an exported page in a new Chromium tab, and as a webview in
// code-server, where it includes fetching the panel's files and the review.
import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import type { Locator } from "playwright-core";
import { PEER_IDS, type Report } from "../src/engine";
import { launchBrowser } from "../test/support/browser";
import { Editor } from "../test/support/editor";
import { finding, vote } from "../test/support/replies";
import { numberedLines } from "../test/support/repository";
import { World } from "../test/support/world";
import { type Figure, type Scope, timeFigure } from "./measure";

const [FINDINGS, ROUNDS, FILES, RUNS] = [500, 5, 20, 7];
const SEVERITIES = ["critical", "high", "medium", "low"];

/** Six peers share the findings out, vote on each other's, and keep the rounds going by asking for files. */
async function largeReview(world: World): Promise<Report> {
  const places = Array.from({ length: FILES }, (_, file) =>
    numberedLines(FINDINGS / FILES, `part${file}_`).map((quote) => ({ path: `src/part${file}.ts`, quote })),
  );
  const notes = Array.from({ length: ROUNDS }, (_, round) => [`notes${round}.md`, `Note ${round}\n`]);
  world.repo.commit(Object.fromEntries(notes));
  for (const lines of places)
    world.repo.write({ [lines[0]?.path as string]: lines.map(({ quote }) => `${quote}\n\n\n\n`).join("") });
  const all = places.flat();
  world.vendors.scripts.all = ({ peer, nth }) => {
    const own = (_: unknown, index: number): boolean => PEER_IDS[index % PEER_IDS.length] === peer;
    const findings = all.map((place, index) =>
      finding({
        ...place,
        severity: SEVERITIES[index % SEVERITIES.length],
        title: `${place.quote.split(" ")[1]} overflows`,
        detail: `${place.quote.split(" ")[1]} is not checked.`,
        fix: place.quote.replace("compute", "checked"),
      }),
    );
    const votes = all.map(({ path, quote }, index) => vote(`F${index + 1}`, "uphold", quote, path));
    return {
      reply: {
        status: "NOT_READY",
        summary: "There are defects.",
        findings: nth === 0 ? findings.filter(own) : [],
        votes: nth === 1 ? votes.filter((_, index) => index % 2 === 0) : [],
        asks: [{ kind: "file", target: `notes${nth}.md`, reason: "It matters." }],
      },
    };
  };
  const report = await world.review({ maxRounds: ROUNDS });
  assert.deepEqual([report.peers.length, report.rounds, report.findings.length], [6, ROUNDS, FINDINGS]);
  return report;
}

/** From the start of the page's load. The page is blank until it draws the review, so its first paint is that. */
async function firstPaint(finding: Locator): Promise<number> {
  await finding.first().waitFor();
  return finding.first().evaluate(
    () =>
      new Promise<number>((resolve) =>
        new PerformanceObserver((entries) => {
          for (const { startTime } of entries.getEntriesByName("first-contentful-paint")) resolve(startTime);
        }).observe({ type: "paint", buffered: true }),
      ),
  );
}

export async function panelPaint(scope: Scope): Promise<Figure[]> {
  const name = "Panel's first paint, 6 reviewers, 5 rounds, 500 findings";
  if (!process.env.CHROMIUM) return [{ name, measured: "not run: npm run test:editor installs the editor" }];
  const world = await World.empty(scope, PEER_IDS);
  world.env.CROSS_REVIEW_MAX_SESSION_COST_USD = "500";
  const { id } = await largeReview(world);
  const file = join(world.folder, "review.html");
  writeFileSync(file, (await world.cli("show", id, "--format", "html")).stdout);

  const browser = await launchBrowser();
  scope.after(() => browser.close());
  const alone: number[] = [];
  for (let run = 0; run < RUNS; run++) {
    const page = await browser.newPage();
    await page.goto(pathToFileURL(file).href);
    alone.push(await firstPaint(page.locator("[data-finding]")));
    await page.close();
  }

  const editor = await Editor.start(scope, { folder: world.repo.root, env: world.env });
  const inEditor: number[] = [];
  for (let run = 0; run < RUNS; run++) {
    await editor.command("Cross Review: Show panel");
    inEditor.push(await firstPaint(editor.panel.locator("[data-finding]")));
    await editor.command("View: Close All Editors");
  }
  return [timeFigure(name, alone, 200), timeFigure("The same in code-server", inEditor)];
}
