// Activation in fresh processes with a stand-in for the editor's API, and in code-server after each of several window loads.
// The engine loads just after activation, and so is in neither figure.
import { execFileSync } from "node:child_process";
import { statSync } from "node:fs";
import { join } from "node:path";
import { formatBytes } from "../src/engine";
import { Editor } from "../test/support/editor";
import { PROJECT, World } from "../test/support/world";
import { type Figure, type Scope, timeFigure } from "./measure";

export async function activation(): Promise<Figure[]> {
  const probe = join(__dirname, "activation-probe.cjs");
  const runs: { ms: number; libraries: string[] }[] = Array.from({ length: 11 }, () =>
    JSON.parse(execFileSync(process.execPath, [probe], { encoding: "utf8" })),
  );
  const libraries = new Set(runs.flatMap((run) => run.libraries));
  const size = statSync(join(PROJECT, "cross-review.vsix")).size;
  return [
    timeFigure(
      "Activation, with a stand-in for the editor's API",
      runs.map(({ ms }) => ms),
      50,
    ),
    {
      name: "SDKs loaded by activation",
      measured: [...libraries].join(", ") || "none",
      target: "none",
      met: libraries.size === 0,
    },
    { name: "Size of the .vsix", measured: formatBytes(size), target: "< 6 MB", met: size < 6_000_000 },
  ];
}

/** As the editor's own list of running extensions gives it. */
export async function activationInEditor(scope: Scope): Promise<Figure[]> {
  const name = "Activation in code-server";
  if (!process.env.CODE_SERVER_PREFIX) return [{ name, measured: "not run: npm run test:editor installs the editor" }];
  const world = await World.empty(scope);
  const editor = await Editor.start(scope, { folder: world.repo.root, env: world.env });
  const samples: number[] = [];
  for (let run = 0; run < 5; run++) {
    if (run > 0) await editor.reload();
    await editor.command("Developer: Show Running Extensions");
    const row = editor.page.locator(".runtime-extensions-editor .monaco-list-row", { hasText: "Cross Review" });
    samples.push(Number(/(\d+)ms/.exec(await row.locator(".activation-time", { hasText: "ms" }).innerText())?.[1]));
  }
  return [timeFigure(name, samples, 50)];
}
