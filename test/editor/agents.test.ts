// A coding agent with no key of its own, and a user with a subscription. The models come from a test extension, and all
// replies are scripted.
import assert from "node:assert/strict";
import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { ChatModels, type ChatScript, PROVIDER } from "../support/chat-models";
import { Editor } from "../support/editor";
import { McpAgent } from "../support/mcp";
import { cartSource, FILE, notReady, ready, vote, voting } from "../support/replies";
import { BARE_ENV } from "../support/repository";
import { PROJECT, until, World } from "../support/world";

const MENDED_LINE = "for (let i = 0; i !== items.length; i++) {";
const allSay = (reply: ChatScript[string]): ChatScript => ({ "gpt-5.5": reply, "gemini-3.1-pro": reply });

test("a coding agent, with the editor's models alone", async (t) => {
  const world = await World.withChange(t, []);
  const models = new ChatModels(world.folder);
  models.script(allSay(notReady()));
  const editor = await Editor.start(t, {
    folder: world.repo.root,
    env: { ...world.env, CROSS_REVIEW_MAX_SESSION_COST_USD: undefined },
    settings: { "chat.disableAIFeatures": false },
    extensions: [await models.pack()],
  });
  const { page, panel } = editor;
  const folder = join(world.dataDir, "editors");
  const listeners = (): string[] => (existsSync(folder) ? readdirSync(folder) : []);
  let launch: { command: string; args: string[] };
  let agent: McpAgent;
  let id: string;

  await editor.step(t, "nothing listens until the user copies a configuration, which holds no secret", async () => {
    await page.context().grantPermissions(["clipboard-read", "clipboard-write"]);
    await editor.command("Cross Review: Copy MCP configuration for an agent…");
    await editor.quickInput.getByText("Gemini CLI").waitFor();
    assert.deepEqual(listeners(), []);
    await editor.screenshot("agent-configuration");
    await editor.pick("Claude Code");
    await editor.notification(/Copied/).waitFor();
    launch = JSON.parse(await page.evaluate("navigator.clipboard.readText()")).mcpServers["cross-review"];
    assert.deepEqual(launch, { command: join(world.dataDir, "bin", "cross-review"), args: ["mcp"] });
    await until(() => listeners().length === 1);
    agent = await McpAgent.onStdio(t, world, { name: "claude-code", launch, env: BARE_ENV });
  });

  await editor.step(t, "its first request sends nothing, and the user is asked who reviews", async () => {
    await assert.rejects(agent.review(), /Nothing was sent.*Do not retry/);
    const asking = editor.notification(/Your agent asked for a review/);
    await asking.waitFor();
    await editor.screenshot("agent-first-request");
    await asking.getByRole("button", { name: "Set up reviewers" }).click();
    await editor.pick("Review with your subscription");
    await editor.notification(/Tell your agent to ask again/).waitFor();
    assert.deepEqual(models.calls(), []);
  });

  await editor.step(t, "the panel and the meter follow its review", async () => {
    const review = agent.review();
    await editor.dialog(/language models/, "Allow");
    const brief = await review;
    id = brief.id;
    assert.equal(brief.verdict, "changes_requested");
    await editor.headline(/^Changes requested/);
    await editor.meter.getByText(/2.* calls/).waitFor();
  });

  await editor.step(t, "the user sees its rebuttals, and is called when they run out", async () => {
    models.script(allSay(voting("NOT_READY", vote("F1", "uphold"))));
    const rebut = (text: string) => agent.call("answer", { id, rebuttals: [{ finding: "F1", text }] });
    await rebut("The caller pads the list.");
    await rebut("It really does.");
    await assert.rejects(rebut("Trust me."), /Do not retry/);
    await editor.notification(/review needs you.*not convinced/).waitFor();
    await panel.getByText("It really does.").waitFor({ state: "attached" });
    await editor.screenshot("agent-dispute");
  });

  await editor.step(t, "its fix is approved", async () => {
    await editor.command("Notifications: Clear All Notifications");
    world.repo.write({ [FILE]: cartSource(MENDED_LINE) });
    models.script(allSay(ready(MENDED_LINE, FILE, { votes: [vote("F1", "fixed", MENDED_LINE)] })));
    assert.equal((await agent.call("answer", { id, fixed: true })).verdict, "approved");
    await editor.headline(/^Approved/);
    await editor.meter.getByText(/8.* calls/).waitFor();
    await editor.screenshot("agent-approved");
  });

  await editor.step(t, "a review in another process shows too, and calls the user when it needs them", async () => {
    world.repo.write({ "notes.md": "More.\n" });
    world.vendors.scripts.all = ready(MENDED_LINE);
    const env = { ...world.env, ...world.vendors.env(["grok"]) };
    const own = await McpAgent.onStdio(t, world, { env, args: ["--peers", "grok"] });
    assert.equal((await own.review()).needsPerson, true);
    await editor.notification(/review needs you\. Approval takes two vendors/).waitFor();
    await editor.headline(/^Undecided/);
    await editor.meter.getByText(/\$/).waitFor();
    await editor.screenshot("agent-needs-you");
  });

  await editor.step(t, "a new vendor gets no code before the user agrees", async () => {
    const own = await McpAgent.onStdio(t, world, { launch, env: BARE_ENV, args: ["--peers", `${PROVIDER}/grok-4.5`] });
    models.script({ ...allSay(ready(MENDED_LINE)), "grok-4.5": ready(MENDED_LINE) });
    const before = models.calls().length;
    await until(() => own.review().then(Boolean, ({ message }) => /not yet agreed/.test(message)));
    await editor
      .notification(/until you agree/)
      .getByRole("button", { name: "Decide" })
      .click();
    await editor.dialog(/Send your code to/, "Send");
    await editor.notification(/Tell your agent to ask again/).waitFor();
    assert.equal(models.calls().length, before);
    await own.review();
    assert.equal(models.calls().at(-1)?.model, "grok-4.5");
  });

  await editor.step(t, "the skill is installed from the .vsix", async () => {
    await editor.command("Cross Review: Install the /cr skill…");
    await editor.pick("Claude Code");
    await page.locator(".tab", { hasText: "SKILL.md" }).waitFor();
    assert.deepEqual(
      readFileSync(join(editor.profile, ".claude/skills/cr/SKILL.md")),
      readFileSync(join(PROJECT, "skills/cr/SKILL.md")),
    );
  });

  const callAsEditorsAgent = async (): Promise<void> => {
    await editor.command("Test plan: Call the status tool");
    await editor.notification(/Tool result.*gpt-5\.5/).waitFor();
  };

  await editor.step(t, "the editor finds the server by itself, and calls a tool", callAsEditorsAgent);

  await editor.step(t, "after a restart the launcher is rewritten, and both agents reach the new port", async () => {
    const [script, [old]] = [readFileSync(launch.command, "utf8"), listeners()];
    writeFileSync(launch.command, script.replace("cross-review.cross-review-", "an-older-version-"));
    assert.notEqual(readFileSync(launch.command, "utf8"), script);
    await editor.reload();
    await until(() => readFileSync(launch.command, "utf8") === script && listeners().some((name) => name !== old));
    await until(async () => (await agent.call<{ panel: string[] }>("status")).panel.length === 2);
    await callAsEditorsAgent();
    await editor.screenshot("agent-editors-own");
  });
});
