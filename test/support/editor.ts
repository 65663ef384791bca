import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import type { TestContext } from "node:test";
import type { Frame, FrameLocator, Locator, Page } from "playwright-core";
import { launchBrowser, violationsIn } from "./browser";
import { Repository, removeFolder, scratchFolder } from "./repository";
import { PROJECT, until } from "./world";

const QUIET_SETTINGS = {
  "workbench.startupEditor": "none",
  "workbench.colorTheme": "Default Dark Modern",
  "workbench.tips.enabled": false,
  "workbench.secondarySideBar.defaultVisibility": "hidden",
  "chat.disableAIFeatures": true,
  "editor.minimap.enabled": false,
  "git.blame.statusBarItem.enabled": false,
  "editor.lightbulb.enabled": "off",
  "editor.autoClosingBrackets": "never",
  "files.autoSave": "off",
  "remote.autoForwardPorts": false,
  "security.workspace.trust.startupPrompt": "never",
  "git.openRepositoryInParentFolders": "never",
  "typescript.validate.enable": false,
  "json.schemaDownload.enable": false,
  "typescript.disableAutomaticTypeAcquisition": true,
};

const THEMES = {
  "Light Modern": "vscode-light",
  "Dark High Contrast": "vscode-high-contrast",
  "Light High Contrast": "vscode-high-contrast-light",
  "Dark Modern": "vscode-dark",
};

/** What a model might write. It must be shown as it stands. */
export const HOSTILE =
  "<b>bold</b> <img src=x> ![seen](https://images.invalid/a.png) [run](command:workbench.action.closeAllEditors)";

export interface EditorSetup {
  folder: string;
  env: Record<string, string | undefined>;
  settings?: object;
  /** Paths of further .vsix files. */
  extensions?: string[];
  /** Starts in Restricted Mode. */
  untrusted?: boolean;
  /** Otherwise the palette lists every command, so that a test can run any by its title. */
  paletteAsShipped?: boolean;
}

const exactly = (text: string): RegExp => new RegExp(`^\\s*${text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")}\\s*$`);

function listEveryCommand(extensions: string): void {
  const folder = readdirSync(extensions).find((name) => name.startsWith("cross-review.")) as string;
  const file = join(extensions, folder, "package.json");
  const manifest = JSON.parse(readFileSync(file, "utf8"));
  manifest.contributes.menus.commandPalette = [];
  writeFileSync(file, JSON.stringify(manifest));
}

/** The packaged extension in a fresh profile of code-server, driven through Chromium. */
export class Editor {
  /** What the panel's page has logged as errors, such as breaches of its content security policy. */
  readonly pageErrors: string[] = [];

  private constructor(
    readonly page: Page,
    /** The editor's profile, logs included. */
    readonly profile: string,
  ) {
    page.on("console", (message) => {
      const ours = /dist\/webview|Content Security Policy/.test(message.location().url + message.text());
      if (message.type() === "error" && ours) this.pageErrors.push(message.text());
    });
  }

  static async start(
    t: { after(release: () => unknown): void },
    { folder, env, settings, extensions = [], untrusted = false, paletteAsShipped = false }: EditorSetup,
  ): Promise<Editor> {
    const prefix = process.env.CODE_SERVER_PREFIX as string;
    const profile = scratchFolder();
    new Repository(profile).write({
      "config.yaml": "auth: none\n",
      "data/User/settings.json": JSON.stringify({ ...QUIET_SETTINGS, ...settings }),
    });
    const node = join(prefix, "bin", "node");
    const args = [
      join(prefix, "share/code-server/out/node/entry.js"),
      ...[
        "--config",
        join(profile, "config.yaml"),
        "--user-data-dir",
        join(profile, "data"),
        "--extensions-dir",
        join(profile, "extensions"),
      ],
      ...["--disable-telemetry", "--disable-update-check"],
    ];
    const options = { env: { ...env, HOME: profile, EXTENSIONS_GALLERY: "{}" } };
    const installs = [join(PROJECT, "cross-review.vsix"), ...extensions].flatMap((file) => [
      "--install-extension",
      file,
    ]);
    execFileSync(node, [...args, ...installs], {
      ...options,
      stdio: "pipe",
    });

    if (!paletteAsShipped) listEveryCommand(join(profile, "extensions"));

    const server = spawn(
      node,
      [...args, "--bind-addr", "127.0.0.1:0", "--disable-proxy", ...(untrusted ? [] : ["--disable-workspace-trust"])],
      { ...options, detached: true },
    );
    let log = "";
    for (const stream of [server.stdout, server.stderr]) {
      stream.on("data", (chunk) => {
        log += chunk;
      });
    }
    const launching = launchBrowser();
    t.after(async () => {
      const exited = once(server, "exit");
      process.kill(-(server.pid as number), "SIGKILL");
      await Promise.all([exited, (await launching).close()]);
      removeFolder(profile);
    });
    const address = (): string | undefined => /http:\/\/127\.0\.0\.1:\d+/.exec(log)?.[0];
    await until(address, "code-server to listen");

    const context = await (await launching).newContext({
      viewport: { width: 1440, height: 900 },
      permissions: ["clipboard-read", "clipboard-write"],
    });
    // A reload on two busy cores can take half of this.
    context.setDefaultTimeout(60_000);
    await context.route(
      (url) => url.hostname !== "127.0.0.1" && !url.hostname.endsWith(".vscode-cdn.net"),
      (route) => route.abort(),
    );
    const editor = new Editor(await context.newPage(), profile);
    await editor.page.goto(`${address()}/?folder=${encodeURIComponent(folder)}`);
    await (untrusted ? editor.activityIcon : editor.meter).waitFor({ timeout: 90_000 });
    return editor;
  }

  get meter(): Locator {
    return this.page.locator('[id="cross-review.cross-review.budget"]');
  }

  get activityIcon(): Locator {
    return this.page.locator(".activitybar").getByRole("tab", { name: /^Cross Review/ });
  }

  get quickInput(): Locator {
    return this.page.locator(".quick-input-widget");
  }

  get panel(): FrameLocator {
    return this.webview("cross-review.cross-review");
  }

  get markdownPreview(): FrameLocator {
    return this.webview("vscode.markdown-language-features");
  }

  private webview(extension: string): FrameLocator {
    return this.page.frameLocator(`iframe.webview[src*="extensionId=${extension}"]`).frameLocator("#active-frame");
  }

  command(title: string): Promise<void> {
    return this.quickOpen(`>${title}`, exactly(title));
  }

  /** The titles of our commands that the palette lists now, sorted. */
  async palette(): Promise<string[]> {
    await this.page.keyboard.press("F1");
    await this.quickInput.locator("input[type=text]").first().fill(">Cross Review: ");
    await this.item(/^Cross Review: Cross-review current diff$/).waitFor();
    const titles = new Set<string>();
    // The list draws only the rows in view, and Up goes round to its end.
    for (const key of ["ArrowUp", "Escape"]) {
      for (const label of await this.quickInput.locator(".label-name").allInnerTexts())
        if (/^Cross Review: (?!Focus on)/.test(label)) titles.add(label.slice("Cross Review: ".length));
      await this.page.keyboard.press(key);
    }
    return [...titles].sort();
  }

  /** Waits until one of these can be seen: it is not scrolled away, and nothing covers its start. */
  onScreen(locator: Locator): Promise<void> {
    const isSeen = (elements: Element[]): boolean =>
      elements.some((element) => {
        const { left, top, height } = element.getBoundingClientRect();
        return element.contains(document.elementFromPoint(left + 4, top + height / 2));
      });
    return until(() => locator.evaluateAll(isSeen), `${locator} to be on screen`);
  }

  /** Opens a file of the workspace by its path. */
  open(path: string): Promise<void> {
    return this.quickOpen(path, exactly(basename(path)));
  }

  /** The palette closes when a view takes the focus late, and lists no command that comes later. So it is tried again. */
  private quickOpen(text: string, label: RegExp): Promise<void> {
    const patience = { timeout: 5000 };
    const attempt = async (): Promise<boolean> => {
      await this.page.keyboard.press("F1");
      await this.quickInput.locator("input[type=text]").first().fill(text, patience);
      await this.item(label).click(patience);
      return true;
    };
    return until(() => attempt().catch(() => false), `the palette to offer ${text}`);
  }

  /** The whole label: its highlighted part is an element of its own, and can be another's whole label. */
  private item(label: RegExp): Locator {
    return this.quickInput.locator(".quick-input-list .label-name", { hasText: label }).first();
  }

  /** The open comment thread that holds this text. */
  thread(text: string): Locator {
    return this.page.locator(".review-widget:visible", { hasText: text }).last();
  }

  /** A row of a list in the side bar. */
  row(text: string | RegExp): Locator {
    return this.page.locator(".sidebar .monaco-list-row", { hasText: text });
  }

  async goToLine(line: number): Promise<void> {
    await this.quickOpen(`:${line}`, new RegExp(`go to line ${line}\\b`, "i"));
    await this.cursorAt(line);
  }

  async cursorAt(line: number): Promise<void> {
    await this.page.locator('[id="status.editor.selection"]', { hasText: `Ln ${line},` }).waitFor();
  }

  lens(text: RegExp): Locator {
    return this.page.locator(".codelens-decoration a", { hasText: text }).first();
  }

  pick(label: string): Promise<void> {
    return this.item(exactly(label)).click();
  }

  /** Answers the input box whose title matches. */
  async answer(title: RegExp, text: string): Promise<void> {
    await this.quickInput.locator(".quick-input-title", { hasText: title }).waitFor();
    const input = this.quickInput.locator(".quick-input-box input");
    await input.fill(text);
    await input.press("Enter");
  }

  async dialog(text: RegExp, button: string): Promise<void> {
    await this.page
      .locator(".monaco-dialog-box", { hasText: text })
      .getByRole("button", { name: button, exact: true })
      .click();
  }

  /** Answers the editor's file dialog. */
  async chooseFile(path: string): Promise<void> {
    const input = this.quickInput.locator(".quick-input-box input");
    await this.quickInput.locator(".quick-input-list .label-name", { hasText: ".." }).first().waitFor();
    await input.fill(path);
    await this.quickInput.locator(".quick-input-list .label-name", { hasText: basename(path) }).waitFor();
    await input.press("Enter");
  }

  async chooseFolder(path: string): Promise<void> {
    const up = this.quickInput.locator(".quick-input-list .label-name", { hasText: ".." }).first();
    await up.waitFor();
    await this.quickInput.locator(".quick-input-box input").fill(`${path}/`);
    // The dialog starts in the home folder, and has moved once it lists that no more.
    await this.quickInput.locator(".label-name", { hasText: exactly("extensions") }).waitFor({ state: "detached" });
    await this.quickInput.getByRole("button", { name: "OK" }).click();
  }

  notification(text: RegExp): Locator {
    return this.page.locator(".notification-list-item", { hasText: text });
  }

  async click(button: string): Promise<void> {
    await this.panel.getByRole("button", { name: button, exact: true }).first().click();
  }

  async headline(text: RegExp): Promise<void> {
    await this.panel.locator("h1 > span", { hasText: text }).waitFor();
  }

  /** Runs `look` in a light, both high-contrast themes and a dark one. */
  async inEachTheme(look: (name: string) => Promise<void>): Promise<void> {
    for (const [name, className] of Object.entries(THEMES)) {
      await this.theme(name, className);
      await look(className);
    }
  }

  async theme(name: string, className: string): Promise<void> {
    await this.command("Preferences: Color Theme");
    await this.quickInput.locator("input[placeholder*='Color Theme']").fill(name);
    await this.pick(name);
    await this.panel.locator(`body.${className}`).waitFor();
  }

  /** What axe-core finds in the panel that is serious or worse. */
  async violations(): Promise<string[]> {
    const frame = (await (await this.panel.locator("body").elementHandle())?.ownerFrame()) as Frame;
    return violationsIn(frame);
  }

  /** Waits for the status bar's count of problems. */
  problems(text: RegExp): Promise<void> {
    return this.page.locator('[id="status.problems"]').getByLabel(text).waitFor();
  }

  clearNotifications(): Promise<void> {
    return this.command("Notifications: Clear All Notifications");
  }

  /** Chooses from the context menu of a row. */
  async menu(row: Locator, label: string): Promise<void> {
    await row.click({ button: "right" });
    // A menu that has just opened takes no click, but it does take a key.
    await this.page.getByRole("menuitem", { name: label, exact: true }).hover();
    await this.page.keyboard.press("Enter");
  }

  clipboard(): Promise<string> {
    return this.page.evaluate(() => navigator.clipboard.readText());
  }

  async reload(): Promise<void> {
    await Promise.all([this.page.waitForEvent("load"), this.command("Developer: Reload Window")]);
    await this.meter.waitFor({ timeout: 90_000 });
  }

  /** Saved in test-results/, for a person to look at. */
  async screenshot(name: string): Promise<void> {
    await this.page.mouse.move(20, 600);
    await this.page.waitForTimeout(400);
    await this.page.screenshot({ path: join(PROJECT, "test-results", `${name}.png`) });
  }

  /** Runs a step, and keeps a picture of the editor if it fails. */
  step(t: TestContext, name: string, body: () => Promise<void>): Promise<void> {
    return t.test(name, () =>
      body().catch(async (error: unknown) => {
        await this.screenshot(`failed ${name.replace(/\W+/g, " ")}`);
        // The next steps still run, so nothing that this one left open may cover them.
        for (let open = 0; open < 3; open++) await this.page.keyboard.press("Escape");
        throw error;
      }),
    );
  }
}
