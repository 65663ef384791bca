// A second extension for the real editor. It offers chat models as Copilot Chat 0.42 does, and gives scripted replies.
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { packExtension } from "./extension";
import { Repository } from "./repository";

export const PROVIDER = "copilot";
/** These list the plan's models too, come first, and answer nothing. */
const MUTE = ["claude-code", "copilotcli"];
/** It bills the user's own key, and has the models whose names start with "anthropic/". */
const OWN_KEY = "anthropic";

/** By model. A model that is left out is not offered. `blocked` is for how many calls it stays so. */
export type ChatScript = Record<string, { reply?: unknown; quota?: true; blocked?: number; maxInputTokens?: number }>;

const MANIFEST = {
  name: "chat-models",
  displayName: "Test plan",
  contributes: {
    languageModelChatProviders: [...MUTE, PROVIDER, OWN_KEY].map((vendor) => ({ vendor, displayName: vendor })),
    commands: [{ command: "plan.callTool", category: "Test plan", title: "Call the status tool" }],
  },
};

const source = (scriptFile: string, logFile: string): string => `const fs = require("node:fs");
const vscode = require("vscode");
const script = () => JSON.parse(fs.readFileSync(${JSON.stringify(scriptFile)}, "utf8"));
const OWN_INSTRUCTIONS = 150;
const tokensIn = (text) => Math.ceil(text.length - 0.75 * text.replace(/[^a-z ]/gi, "").length);
const refusals = {};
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
  const offer = (vendor, prefix, respond) =>
    vscode.lm.registerLanguageModelChatProvider(vendor, {
      onDidChangeLanguageModelChatInformation: changed.event,
      provideLanguageModelChatInformation: () =>
        Object.entries(script())
          .filter(([name]) => name.replace(/[^/]*$/, "") === prefix)
          .map(([name, { maxInputTokens = 128000 }]) => {
            const id = name.slice(prefix.length);
            return { id, name: id, family: id, version: "1", maxInputTokens, maxOutputTokens: 16000, capabilities: {}, requiresAuthorization: prefix === "" || undefined };
          }),
      provideLanguageModelChatResponse: async (model, messages, options, progress) => respond(prefix + model.id, model, messages, progress),
      provideTokenCount: async (model, text) => tokensIn(text),
    });
  function answer(name, { maxInputTokens }, messages, progress) {
    if (!script()[name]) throw new Error("Endpoint not found for model " + name);
    const { reply, quota, blocked = 0 } = script()[name];
    refusals[name] = blocked && (refusals[name] ?? 0) + 1;
    if (blocked > 0 && refusals[name] <= blocked) throw vscode.LanguageModelError.Blocked("Too many requests for now.");
    // The oldest messages give way, with no error.
    const texts = messages.map(({ content }) => content.map(({ value }) => value).join(""));
    while (tokensIn(texts.join("")) > maxInputTokens - OWN_INSTRUCTIONS) texts.shift();
    if (texts.length === 0) throw new Error("Message exceeds token limit.");
    fs.appendFileSync(${JSON.stringify(logFile)}, JSON.stringify({ model: name, text: texts.join("\\n") }) + "\\n");
    if (quota) throw Object.assign(new vscode.LanguageModelError("You have used this month's allowance."), { name: "ChatQuotaExceeded" });
    // Its own instructions ask for Markdown.
    const text = typeof reply === "string" ? reply : "Here is my review:\\n\\n\`\`\`json\\n" + JSON.stringify(reply) + "\\n\`\`\`";
    progress.report(new vscode.LanguageModelTextPart(text));
  }
  for (const vendor of ${JSON.stringify(MUTE)}) offer(vendor, "", () => {});
  offer(${JSON.stringify(PROVIDER)}, "", answer);
  offer(${JSON.stringify(OWN_KEY)}, ${JSON.stringify(`${OWN_KEY}/`)}, answer);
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
