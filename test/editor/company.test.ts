// The environment's keys, a company's proxy and certificate, and text that must stay text.
import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { PEER_IDS } from "../../src/engine";
import { Editor } from "../support/editor";
import { companyCertificate, HIDDEN_HOST, startProxy } from "../support/proxy";
import { FILE, finding, notReady, ready, SOUND_LINE } from "../support/replies";
import { Vendors } from "../support/vendors";
import { World } from "../support/world";

const HOSTILE = '<img src="x" onerror="alert(1)"> ![i](https://example.com/i.png) [run](command:workbench.action.quit)';

test("behind a company's proxy", async (t) => {
  const world = await World.withChange(t, PEER_IDS);
  const certificate = await companyCertificate();
  const vendors = await Vendors.start(certificate);
  const proxy = await startProxy(vendors.port);
  t.after(() => {
    proxy.close();
    return vendors.close();
  });
  const rootFile = join(world.folder, "company.pem");
  writeFileSync(rootFile, certificate.cert);
  // Were the repository's settings obeyed, claude's calls would arrive at the other server.
  const redirect = {
    "crossReview.baseUrls": { claude: world.env.CROSS_REVIEW_ANTHROPIC_BASE_URL },
    "crossReview.maxCostUsd": 999,
  };
  world.repo.write({ ".vscode/settings.json": JSON.stringify(redirect), ".git/info/exclude": ".vscode\n" });
  const editor = await Editor.start(t, {
    folder: world.repo.root,
    env: { ...world.env, ...vendors.env(PEER_IDS, HIDDEN_HOST), NODE_EXTRA_CA_CERTS: rootFile },
    settings: {
      "http.proxy": proxy.url,
      "crossReview.maxCostUsd": 7,
      "crossReview.models": { claude: "claude-opus-5-5" },
    },
  });
  const { page, panel } = editor;

  await editor.step(t, "no code leaves until the vendors are confirmed", async () => {
    await editor.command("Cross Review: Cross-review current diff");
    await editor.dialog(/Send your code to OpenAI .* and Perplexity/, "Cancel");
    await editor.command("Cross Review: Cross-review…");
    await editor.pick("The current diff");
    await editor.pick("Show what would be sent");
    await editor.markdownPreview.getByText(/never passes its ceiling of \$7\.00/).waitFor();
    await editor.screenshot("dry-run");
    assert.deepEqual(vendors.calls, []);
  });

  await editor.step(t, "all six peers go through the editor's proxy, under the user's settings alone", async () => {
    const findings = [
      finding({ title: HOSTILE, detail: HOSTILE }),
      finding({ title: "The old loop was right", severity: "low", quote: SOUND_LINE }),
      finding({ title: "Invented", quote: "not in the file at all" }),
    ];
    vendors.scripts = { all: ready(), grok: notReady(...findings), perplexity: { status: 401 } };
    await editor.command("Cross Review: Cross-review current diff");
    await editor.dialog(/Send your code to/, "Send");
    await editor.headline(/^Changes requested/);
    assert.deepEqual([new Set(vendors.calls.map(({ peer }) => peer)).size, world.vendors.calls], [6, []]);
    assert.deepEqual([vendors.callsOf("claude")[0]?.model, new Set(proxy.tunnels).size], ["claude-opus-5-5", 1]);
    await editor.screenshot("six-peers");
  });

  await editor.step(t, "a model's markup is shown as text, and the page may load nothing", async () => {
    assert.equal(await panel.locator("[data-finding=F1] .title").innerText(), HOSTILE);
    assert.equal(await panel.locator("main img, main a").count(), 0);
    assert.deepEqual(editor.pageErrors, []);
    const breach = await panel.locator("body").evaluate(
      () =>
        new Promise((resolve) => {
          document.addEventListener("securitypolicyviolation", (event) => resolve(event.effectiveDirective));
          new Image().src = "http://127.0.0.1/none.png";
        }),
    );
    assert.equal(breach, "img-src");
  });

  await editor.step(t, "a finding on removed lines opens the reviewed change", async () => {
    await panel.locator("[data-finding=F2] h4 button").click();
    await editor.click(`${FILE}:3`);
    await page.locator(".tab.active", { hasText: "cart.ts (the reviewed change)" }).waitFor();
    await page.locator(".monaco-diff-editor .line-delete", { hasText: /i\s<\sitems/ }).waitFor();
  });

  await editor.step(t, "bad input gets one clear line", async () => {
    const calls = vendors.calls.length;
    await editor.command("Cross Review: Cross-review…");
    await editor.pick("One commit");
    await editor.answer(/The commit/, "nope");
    await editor.pick("Start the review");
    await editor.notification(/Unknown ref "nope"/).waitFor();
    assert.equal(vendors.calls.length, calls);
  });
});
