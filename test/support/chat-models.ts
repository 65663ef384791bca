// A second extension for the real editor. It offers chat models as Copilot does, and gives scripted replies.
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { packExtension } from "./extension";
import { Repository } from "./repository";

export const PROVIDER = "plan";

/** By model. A model that is left out is not offered. */
export type ChatScript = Record<string, { reply?: unknown; quota?: true; maxInputTokens?: number }>;

const MANIFEST = {
  name: "chat-models",
  displayName: "Test plan",
  contributes: {
    languageModelChatProviders: [{ vendor: PROVIDER, displayName: "Test plan" }],
    commands: [{ command: "plan.callTool", category: "Test plan", title: "Call the status tool" }],
  },
};

const source = (scriptFile: string, logFile: string): string => `const fs = require("node:fs");
const vscode = require("vscode");
const script = () => JSON.parse(fs.readFileSync(${JSON.stringify(scriptFile)}, "utf8"));
exports.activate = () => {
  // What the editor's own agent does with an MCP tool.
  vscode.commands.registerCommand("plan.callTool", async () => {
    await vscode.commands.executeCommand("workbench.mcp.startServer", "*", { waitForLiveTools: true });
    const find = () => vscode.lm.tools.find(({ name }) => /^mcp_cross.*_status$/.test(name));
    while (!find()) await new Promise((again) => setTimeout(again, 50));
    const { content } = await vscode.lm.invokeTool(find().name, { input: {} });
    vscode.window.showInformationMessage("Tool result: " + content.map(({ value }) => value).join(""));
  });
  const changed = new vscode.EventEmitter();
  fs.watchFile(${JSON.stringify(scriptFile)}, { interval: 50 }, () => changed.fire());
  vscode.lm.registerLanguageModelChatProvider(${JSON.stringify(PROVIDER)}, {
    onDidChangeLanguageModelChatInformation: changed.event,
    provideLanguageModelChatInformation: () =>
      Object.entries(script()).map(([id, { maxInputTokens = 128000 }]) => ({
        id, name: id, family: id, version: "1", maxInputTokens, maxOutputTokens: 16000, capabilities: {}, requiresAuthorization: true,
      })),
    async provideLanguageModelChatResponse({ id }, messages, options, progress) {
      const text = messages.flatMap(({ content }) => content.map(({ value }) => value)).join("\\n");
      fs.appendFileSync(${JSON.stringify(logFile)}, JSON.stringify({ model: id, text }) + "\\n");
      if (!script()[id]) throw vscode.LanguageModelError.NotFound("No such model.");
      const { reply, quota } = script()[id];
      if (quota) throw vscode.LanguageModelError.Blocked("The monthly quota is used up.");
      progress.report(new vscode.LanguageModelTextPart(typeof reply === "string" ? reply : JSON.stringify(reply)));
    },
    provideTokenCount: async () => 1,
  });
};`;

export class ChatModels {
  private readonly files: Repository;

  constructor(folder: string) {
    this.files = new Repository(join(folder, "chat-models"));
  }

  /** Returns the path of the .vsix. */
  pack(): Promise<string> {
    const { files } = this;
    return packExtension(files, MANIFEST, source(files.path("script.json"), files.path("calls")));
  }

  script(script: ChatScript): void {
    this.files.write({ "script.json": JSON.stringify(script) });
  }

  calls(): { model: string; text: string }[] {
    const log = this.files.path("calls");
    const lines = existsSync(log) ? readFileSync(log, "utf8").trim().split("\n") : [];
    return lines.map((line) => JSON.parse(line));
  }
}
