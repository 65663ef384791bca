// The panel's page, in the editor or exported.
import type { FrameLocator, Locator, Page } from "playwright-core";

type Panel = FrameLocator | Page;

export function showTab(panel: Panel, name: string): Promise<void> {
  return panel.getByRole("tab", { name }).click();
}

/** The row of the finding with this title, given as its model wrote it. */
export function findingTitled(panel: Panel, title: string): Locator {
  return panel.locator("[data-finding]", { has: panel.locator(".title", { hasText: title.replaceAll("`", "") }) });
}

export async function openFinding(panel: Panel, title: string): Promise<Locator> {
  const finding = findingTitled(panel, title);
  const row = finding.locator("h4 button");
  if ((await row.getAttribute("aria-expanded")) === "false") await row.click();
  await finding.locator(".body").waitFor();
  return finding;
}

export async function dismissOpenFinding(panel: Panel, reason: string): Promise<void> {
  await panel.getByRole("button", { name: "Dismiss…" }).click();
  await panel.getByLabel("Why is it dismissed?").fill(reason);
  await panel.getByRole("button", { name: "Dismiss", exact: true }).click();
}
