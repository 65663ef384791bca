import assert from "node:assert/strict";
import { test } from "node:test";
import fc from "fast-check";
import { sha256 } from "../../src/engine/base/bytes";
import { QuoteChecker } from "../../src/engine/evidence/quotes";
import { diffTexts, sideText } from "../../src/engine/subject/file-diff";
import { lockDigest } from "../../src/engine/subject/forms/lock-digest";
import { renderFile, shownRows } from "../../src/engine/subject/render";

interface Locked {
  name: string;
  version: string;
  host: string;
  hash: string;
}

const locked = (name: string, version = "1.0.0", host = "usual.example"): Locked => ({
  name,
  version,
  host,
  hash: sha256(`${name} ${version}`),
});
const json = (value: unknown): string => JSON.stringify(value, null, 2);
const keyed = (all: Locked[], entry: (one: Locked) => [string, unknown]) => Object.fromEntries(all.map(entry));
const tarball = ({ name, version, host }: Locked): string => `https://${host}/${name}/-/${name}-${version}.tgz`;
const each = (start: string, entry: (one: Locked) => string) => (all: Locked[]) => start + all.map(entry).join("\n");

const FORMATS: Record<string, (all: Locked[]) => string> = {
  npm: (all) =>
    json({
      lockfileVersion: 3,
      packages: keyed(all, (p) => [
        `node_modules/${p.name}`,
        { version: p.version, resolved: tarball(p), integrity: `sha512-${p.hash}`, license: "MIT" },
      ]),
    }),
  yarn: each(
    "# yarn lockfile v1\n\n",
    (p) =>
      `${p.name}@^${p.version}:\n  version "${p.version}"\n  resolved "${tarball(p)}#${p.hash}"\n  integrity sha512-${p.hash}\n`,
  ),
  "yarn 2": each(
    "__metadata:\n  version: 8\n\n",
    (p) =>
      `"${p.name}@npm:^1":\n  version: ${p.version}\n  resolution: "${p.name}@${p.host === "usual.example" ? `npm:${p.version}` : tarball(p)}"\n  checksum: 10c0/${p.hash}\n  linkType: hard\n`,
  ),
  pnpm: each(
    "lockfileVersion: '9.0'\n\npackages:\n\n",
    (p) =>
      `  ${p.name}@${p.version}:\n    resolution: {integrity: sha512-${p.hash}${p.host === "usual.example" ? "" : `, tarball: ${tarball(p)}`}}\n    engines: {node: '>=8'}\n`,
  ),
  cargo: each(
    "version = 4\n\n",
    (p) =>
      `[[package]]\nname = "${p.name}"\nversion = "${p.version}"\nsource = "registry+https://${p.host}/index"\nchecksum = "${p.hash}"\n`,
  ),
  poetry: each(
    "",
    (p) =>
      `[[package]]\nname = "${p.name}"\nversion = "${p.version}"\ndescription = "Does ${p.name}"\nfiles = [\n    {file = "${p.name}-${p.version}.tar.gz", hash = "sha256:${p.hash}"},\n]\n${p.host === "usual.example" ? "" : `\n[package.source]\ntype = "legacy"\nurl = "https://${p.host}/simple"\n`}`,
  ),
  uv: each(
    "version = 1\n\n",
    (p) =>
      `[[package]]\nname = "${p.name}"\nversion = "${p.version}"\nsource = { registry = "https://index.example/simple" }\nwheels = [\n    { url = "https://${p.host}/packages/${p.hash.replace(/(..)(..)/, "$1/$2/")}/${p.name.replace("-", "_")}-${p.version}-py3-none-any.whl", hash = "sha256:${p.hash}", size = 1 },\n]\n`,
  ),
  pipenv: (all) =>
    json({
      default: keyed(all, (p) => [
        p.name,
        {
          hashes: [`sha256:${p.hash}`],
          index: p.host === "usual.example" ? "pypi" : p.host,
          version: `==${p.version}`,
        },
      ]),
    }),
  composer: (all) =>
    json({
      packages: all.map(({ name, version, host, hash }) => ({
        name,
        version,
        dist: { type: "zip", url: `https://${host}/repos/${name}/zipball/${hash}`, reference: hash },
        authors: [{ homepage: "https://author.example" }],
      })),
    }),
  pub: each(
    "packages:\n",
    (p) =>
      `  ${p.name}:\n    dependency: transitive\n    description:\n      name: ${p.name}\n      sha256: "${p.hash}"\n      url: "https://${p.host}"\n    source: hosted\n    version: "${p.version}"`,
  ),
};

const digestOf = (before: string, after: string) =>
  lockDigest(diffTexts({ path: "lock", oldPath: null, change: "modified", header: [] }, before, after, true));
const NAMES = ["left-pad", "is-odd", "colours", "uuid-gen", "parser", "zipper"];

for (const [format, write] of Object.entries(FORMATS)) {
  test(`${format}: a digest has packages, versions and every other change of source, and no routine line`, () => {
    const before = NAMES.map((name) => locked(name));
    const shown = (...changed: Locked[]): string => {
      const after = [...new Map([...before, ...changed].map((one) => [one.name, one])).values()];
      return renderFile(digestOf(write(before), write(after)));
    };
    const routine = shown(locked("is-odd", "2.3.4"), locked("brand-new", "0.5.0"));
    assert.match(routine, /is-odd.*2\.3\.4.*brand-new.*0\.5\.0/s);
    assert.doesNotMatch(routine, /[0-9a-f]{64}|usual\.example|zipper.*1\.0\.0.*colours/s);
    assert.match(routine, /left out.*hashes and usual addresses of other versions \(\d+\)/);

    for (const [name, version] of [
      ["is-odd", "1.0.0"],
      ["is-odd", "2.3.4"],
      ["brand-new", "0.5.0"],
    ] as const) {
      const text = shown(locked("parser", "9.0.0"), locked(name, version, "evil.example"));
      assert.match(text, /^\+.*evil\.example/m, `${name} ${version}`);
      assert.ok(text.includes(name));
    }
    const rehashed = shown(locked("parser", "9.0.0"), { ...locked("is-odd"), hash: "f".repeat(64) });
    assert.match(rehashed, /is-odd.*f{60}/s);
  });
}

test("an install script, another package's tarball, a dropped hash and an unknown key are shown", () => {
  const others = NAMES.map((name) => locked(name));
  const lock = (version: string, extra: object): string => {
    const file = JSON.parse(FORMATS.npm?.([...others, locked("target", version)]) ?? "");
    Object.assign(file.packages["node_modules/target"], extra);
    return json(file);
  };
  const cases: [object, RegExp][] = [
    [{ hasInstallScript: true }, /^\+.*hasInstallScript/m],
    [{ resolved: tarball(locked("other", "2.0.0")) }, /^\+.*other-2\.0\.0\.tgz/m],
    [{ resolved: tarball(locked("target", "0.0.1")) }, /^\+.*target-0\.0\.1\.tgz/m],
    [{ integrity: undefined }, /^-.*integrity/m],
    [{ dependencies: { helper: "github:evil/helper" } }, /^\+.*evil\/helper/m],
    [{ novel: "thing" }, /^\+.*novel/m],
  ];
  for (const [extra, line] of cases) assert.match(renderFile(digestOf(lock("1.0.0", {}), lock("2.0.0", extra))), line);
});

test("go.sum shows a new hash of the same version, and Gemfile.lock the source that a gem moves to", () => {
  const sums = (version: string, hash: string) =>
    `a.example/m ${version} h1:${hash}=\na.example/m ${version}/go.mod h1:${hash}m=\n`;
  assert.doesNotMatch(renderFile(digestOf(sums("v1.0.0", "A"), sums("v1.1.0", "B"))), /go\.mod/);
  assert.match(renderFile(digestOf(sums("v1.0.0", "A"), sums("v1.0.0", "B"))), /^\+.*go\.mod h1:Bm/m);
  const gems = (first: string, second: string) =>
    `GEM\n  remote: https://usual.example/\n  specs:\n    a (1.0)\n${first}\nGEM\n  remote: https://other.example/\n  specs:\n    b (1.0)\n${second}`;
  assert.match(renderFile(digestOf(gems("", ""), gems("", "    rack (3.0)\n"))), /other\.example.*\+ {4}rack/s);
});

test("each changed line is shown or counted, both versions stay whole, and a shown line is quoted at its number", () => {
  const one = fc.record({
    name: fc.constantFrom(...NAMES),
    version: fc.constantFrom("1.0.0", "2.0.0"),
    host: fc.constantFrom("usual.example", "usual.example", "evil.example"),
  });
  const side = fc.uniqueArray(one, { selector: ({ name }) => name, minLength: 1 });
  fc.assert(
    fc.property(fc.constantFrom(...Object.values(FORMATS)), side, side, (write, ...sides) => {
      const [before = "", after = ""] = sides.map((all) =>
        write(all.map(({ name, version, host }) => locked(name, version, host))).trimEnd(),
      );
      const digest = digestOf(before, after);
      assert.deepEqual([sideText(digest, "old"), sideText(digest, "new")], [before, after]);
      const rows = shownRows(digest).flat();
      const counted = [...digest.header.join().matchAll(/\((\d+)\)/g)].reduce((sum, [, n]) => sum + Number(n), 0);
      const changed = digest.hunks.flatMap(({ lines }) => lines).filter((line) => !line.startsWith(" "));
      assert.equal(rows.filter(({ marker }) => marker !== " ").length + counted, changed.length);
      const quotes = new QuoteChecker([digest]);
      for (const { text, newLine } of rows.filter(({ marker, text }) => marker === "+" && text.trim() !== "")) {
        assert.equal(after.split("\n")[newLine - 1], text);
        assert.ok(after.split("\n")[(quotes.check("lock", text).anchor?.line ?? 0) - 1]?.includes(text.trim()));
      }
    }),
    { seed: 13, numRuns: 200 },
  );
});
