import { pathToFileURL } from "node:url";
import axe, { type AxeResults } from "axe-core";
import { type Browser, chromium, type Frame, type Page } from "playwright-core";

export function launchBrowser(): Promise<Browser> {
  return chromium.launch({
    executablePath: process.env.CHROMIUM,
    args: ["--disable-background-networking", "--disable-quic"],
  });
}

/** Opens a file in a page of its own. `troubles` gathers its errors, and each other address that it asks for. */
export async function openFile(
  browser: Browser,
  file: string,
  width: number,
): Promise<{ page: Page; troubles: string[] }> {
  const address = pathToFileURL(file).href;
  const page = await browser.newPage({ viewport: { width, height: 900 } });
  const troubles: string[] = [];
  page.on("pageerror", ({ message }) => troubles.push(message));
  page.on("console", (message) => message.type() === "error" && troubles.push(message.text()));
  await page.route(
    ({ href }) => href !== address,
    (route) => {
      troubles.push(route.request().url());
      return route.abort();
    },
  );
  await page.goto(address);
  return { page, troubles };
}

/** What axe-core finds that is serious or worse. */
export async function violationsIn(frame: Frame): Promise<string[]> {
  await frame.evaluate(axe.source);
  // With preloading, axe itself would fetch the stylesheets, against the page's policy.
  const { violations } = await frame.evaluate<AxeResults>("axe.run({ resultTypes: ['violations'], preload: false })");
  return violations
    .filter(({ impact }) => impact === "serious" || impact === "critical")
    .flatMap(({ id, nodes }) => nodes.map(({ target, failureSummary }) => `${id} at ${target}: ${failureSummary}`));
}
