// No message in the editor names a flag, a variable or a command that only a terminal has.
import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { inEditorWords, openEngine } from "../../src/engine";
import { PHRASES } from "../../src/engine/app/editor-words/phrases";
import { PROBLEM_KINDS } from "../../src/engine/model/problem";
import { remedy } from "../../src/engine/model/remedy";
import { COMMAND_NAMES } from "../../src/extension/names";
import { ready } from "../support/replies";
import { PROJECT, World } from "../support/world";

const TERMINAL_WORDS =
  /(?<![\w-])--(?!format=)[a-z]{2}|(?<!\$)\b(?!NOT_READY|NEEDS_)[A-Z]+(_[A-Z]+)+\b|\bcross-review [a-z]|\b(Use|with) show\b/;
const OTHER_PROGRAMS = /\b(git|svn|az|gh) [a-z-]+( [\w/:.=-]+)*/g;

/** What these say goes to an agent, a terminal or a script. `remedy` is tried below for each of its results. */
const NOT_FOR_THE_EDITOR =
  /^engine\/(app\/(agents|sessions|editor-words|agent-setup\/(agents|launcher))|report\/text|model\/remedy|subject\/(render|patch-))/;

/** The starts of messages about what only a terminal lets one type, or about a variable that the user has set. */
const NEVER_IN_THE_EDITOR = [
  "--path is empty",
  "--check is empty",
  "--settler takes one",
  "Only a plan has a parent",
  "In circular mode every reviewer",
  "No key. Set X_API_KEY",
  "Set X_API_KEY, and run this again",
  "CROSS_REVIEW_ENDPOINTS lists your endpoints",
  "X is listed in CROSS_REVIEW_ENDPOINTS",
];

/** Every string of three words or more, with X for what is put into it. */
function sentencesInSource(): { file: string; text: string }[] {
  const files = readdirSync(join(PROJECT, "src"), { recursive: true, encoding: "utf8" })
    .map((file) => file.replaceAll("\\", "/"))
    .filter((file) => /^(engine|extension)\/.*\.ts$/.test(file) && !NOT_FOR_THE_EDITOR.test(file));
  return files.flatMap((file) => {
    let code = readFileSync(join(PROJECT, "src", file), "utf8").replace(/^\s*(\/\/|\/?\*).*$/gm, "");
    const inner: string[] = [];
    const putIn = (expression: string): string => {
      inner.push(expression);
      return /keyVariable|X_API_KEY/.test(expression) ? "X_API_KEY" : "X";
    };
    while (/\$\{[^{}\n]*\}/.test(code)) code = code.replace(/\$\{[^{}\n]*\}/g, putIn);
    return [...[code, ...inner].join("\n").matchAll(/(["'`])((?:\\.|(?!\1)[^\\\n])*)\1/g)]
      .map(([, , text = ""]) => ({ file, text }))
      .filter(({ text }) => /\S \S+ \S/.test(text));
  });
}

const SENTENCES = sentencesInSource();
const isForTerminal = (text: string): boolean => TERMINAL_WORDS.test(text.replace(OTHER_PROGRAMS, ""));

test("every message that can reach the editor has the editor's words there", () => {
  const forTerminal = SENTENCES.filter(({ text }) => isForTerminal(text));
  assert.ok(forTerminal.length > 30);
  const left = forTerminal
    .filter(({ text }) => !NEVER_IN_THE_EDITOR.some((start) => text.startsWith(start)))
    .filter(({ text }) => isForTerminal(inEditorWords(text).text));
  assert.deepEqual(left, [], "Give each a phrase in app/editor-words/phrases.ts.");
});

test("every phrase is still said somewhere, and its button's command or setting exists", () => {
  const isSaid = (terminal: string | RegExp): boolean =>
    SENTENCES.some(({ text }) => (typeof terminal === "string" ? text.includes(terminal) : terminal.test(text)));
  assert.deepEqual(
    PHRASES.map(([terminal]) => terminal).filter((terminal) => !isSaid(terminal)),
    [],
  );
  const manifest = readFileSync(join(PROJECT, "package.json"), "utf8");
  for (const { command, target } of PHRASES.flatMap(([, , button]) => button ?? [])) {
    assert.ok(command.includes(".") || COMMAND_NAMES.some((name) => name === command), command);
    assert.ok(!target?.startsWith("crossReview.") || manifest.includes(`"${target}"`), target);
  }
});

test("every reviewer's problem has its advice and its button", () => {
  for (const peer of ["codex", "claude:other", "claude-cli", "openrouter:acme/one", "editor:acme/one", "ollama"]) {
    for (const kind of PROBLEM_KINDS) {
      const advice = remedy(peer, { kind, message: "" });
      if (advice === null) continue;
      const { text, button } = inEditorWords(`No reviewer can be called: ${peer} has failed. ${advice}`);
      assert.doesNotMatch(text, TERMINAL_WORDS);
      assert.deepEqual([button?.command, button?.target], ["mendReviewer", peer], advice);
    }
  }
});

test("the editor's reports and errors have its words and no ids, whichever front end ran the review", async (t) => {
  const world = await World.withChange(t);
  const editor = openEngine({ env: world.env, isEditor: true });
  t.after(() => editor.close());
  world.vendors.scripts = { codex: ready(), claude: { status: 401 } };
  const { id, nextSteps } = await world.review();
  assert.match(nextSteps[0]?.text ?? "", /ANTHROPIC_API_KEY/);
  assert.deepEqual(editor.report(id).nextSteps[0], {
    action: "check_peers",
    text: "claude: Enter a key that works.",
    button: { label: "Enter a key…", command: "mendReviewer", target: "claude" },
  });
  assert.equal(editor.summary(id).changed, "cart.ts (+1 -1)");

  const later = await world.review({ fresh: true });
  assert.deepEqual(await editor.prepareResume(id).catch(({ message }) => inEditorWords(message)), {
    text: "A later review has taken over from this one.",
    button: { label: "Open the later review", command: "openReview", target: later.id },
  });
  assert.equal(inEditorWords(`Review ${id} is closed for good.`).text, "This review is closed for good.");
});
