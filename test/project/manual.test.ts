import assert from "node:assert/strict";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { parse } from "yaml";
import manifest from "../../package.json";
import { COMMANDS } from "../../src/cli/commands";
import { HELP } from "../../src/cli/help";
import { PEER_IDS, PEERS } from "../../src/engine";
import { CLI_IDS } from "../../src/engine/model/catalog";
import { NO_POLICY } from "../../src/engine/model/policy";
import { settingNames } from "../../src/engine/settings/settings";
import { COMMAND_NAMES } from "../../src/extension/names";
import { FOLDED, groupsOf } from "../../src/extension/palette/folded";
import { PROJECT } from "../support/world";

/** The settings that only the editor reads, with their scopes. A workspace may set only what cannot send or spend. */
const EDITOR_ONLY: Record<string, string> = {
  specFiles: "resource",
  mcpServer: "application",
  mcpTools: "application",
};

const PAGES = readdirSync(join(PROJECT, "docs")).filter((name) => name.endsWith(".md"));
const page = (name: string): string => readFileSync(join(PROJECT, "docs", name), "utf8");
const missingFrom = (text: string, names: string[]): string[] => names.filter((name) => !text.includes(name));

test("the settings page names every setting", () => {
  const text = page("settings.md") + page("sessions.md");
  const perPeer = PEER_IDS.map((peer) =>
    text
      .replaceAll("<peer>", peer)
      .replaceAll("<PEER>", peer.toUpperCase())
      .replaceAll("<P>", PEERS[peer].variablePart),
  );
  const perCli = CLI_IDS.map((cli) =>
    text.replaceAll("<cli>", cli).replaceAll("<CLI>", cli.toUpperCase().replace("-", "_")),
  );
  const names = settingNames().flatMap(({ config, variable, editor }) => [
    config,
    variable ?? config,
    editor?.split(".")[0] ?? config,
  ]);
  assert.deepEqual(
    missingFrom(
      [...perPeer, ...perCli].join(),
      [...names, ...Object.keys(NO_POLICY), ...Object.keys(EDITOR_ONLY)].map((name) => `\`${name}\``),
    ),
    [],
  );
});

test("the editor offers exactly the settings that are read, and none of the engine's to a workspace", () => {
  const offered = manifest.contributes.configuration.flatMap(({ properties }) => Object.entries(properties));
  const read = settingNames().flatMap(({ editor }) => (editor ? [[editor.split(".")[0], "application"]] : []));
  assert.deepEqual(
    Object.fromEntries(offered.map(([name, { scope }]) => [name, scope])),
    Object.fromEntries(
      [...Object.entries(EDITOR_ONLY), ...read].map(([name, scope]) => [`crossReview.${name}`, scope]),
    ),
  );
});

test("every command of the editor is registered, and the manual finds each where the palette has it", () => {
  const { commands } = manifest.contributes;
  assert.deepEqual(
    commands.map(({ command }) => command),
    COMMAND_NAMES.map((name) => `crossReview.${name}`),
  );
  const titleOf = (name: string): string => commands[(COMMAND_NAMES as readonly string[]).indexOf(name)]?.title ?? name;
  const entries = Object.keys(FOLDED) as (keyof typeof FOLDED)[];
  assert.deepEqual(missingFrom(page("editor.md"), entries.map(titleOf)), []);
  const paths = entries.flatMap((entry) =>
    groupsOf(entry).flatMap(([, held]) => held.map(([name]) => `**${titleOf(entry)} > ${titleOf(name)}**`)),
  );
  const named = PAGES.flatMap((name) => page(name).match(/\*\*[^*\n]+… > [^*\n]+\*\*/g) ?? []);
  assert.ok(named.length > 0);
  assert.deepEqual(missingFrom(paths.join(), named), []);
});

test("the Action's inputs and outputs are on the team's page", () => {
  const { inputs, outputs } = parse(readFileSync(join(PROJECT, "action.yml"), "utf8"));
  const names = Object.keys({ ...inputs, ...outputs }).map((name) => `\`${name}\``);
  assert.deepEqual(missingFrom(page("teams.md"), names), []);
});

test("every command and option of the CLI is in its help and on its page", () => {
  const names = [...COMMANDS].flatMap(([name, { options }]) => [
    `cross-review ${name}`,
    ...options.map((option) => `--${option}`),
  ]);
  assert.deepEqual(missingFrom(HELP, names), []);
  assert.deepEqual(missingFrom(page("cli.md"), [...names, ...(HELP.match(/--[a-z-]+/g) ?? [])]), []);
});

test("every link between the manual's pages leads to a file, and to a heading of it", () => {
  const anchorsOf = (file: string): string[] =>
    [...readFileSync(file, "utf8").matchAll(/^#+ (.*)$/gm)].map(([, heading = ""]) =>
      heading
        .replace(/\]\(.*?\)|[^\w -]/g, "")
        .replaceAll(" ", "-")
        .toLowerCase(),
    );
  const pages = PAGES.map((name) => `docs/${name}`);
  const broken = ["README.md", "CHANGELOG.md", ...pages].flatMap((name) =>
    [...readFileSync(join(PROJECT, name), "utf8").matchAll(/\]\((?!https:)([^)#]*)(?:#([^)]*))?\)/g)].flatMap(
      ([link, path, anchor]) => {
        const file = path ? join(PROJECT, dirname(name), path) : join(PROJECT, name);
        return existsSync(file) && (anchor === undefined || anchorsOf(file).includes(anchor)) ? [] : `${name}: ${link}`;
      },
    ),
  );
  assert.deepEqual(broken, []);
});
