import assert from "node:assert/strict";
import { test } from "node:test";
import fc from "fast-check";
import MarkdownIt from "markdown-it";
import { codeBlock, inertMarkdown, inline } from "../../src/engine";

const forge = new MarkdownIt({ html: true, linkify: true });
forge.linkify.set({ fuzzyLink: false });

test("a model's lists, bold text and code read as it wrote them", () => {
  assert.equal(inertMarkdown("Since 0a1b2c3d4e5f67"), "Since 0a1b2c&#8203;3d4e5f&#8203;67");
  const written = [
    "## Why\r\n**Both** `a[0]` and __init__ match \\d*2*3 in src/*/a/*/b,\n*just* as `` `@x` `` does:",
    "1. first\n   - inner\n\n   ```ts\n   @Get()\n   ```\n2. second",
    "~~~suggestion\n/merge\n\t```\n~~~",
  ];
  assert.equal(
    forge.render(inertMarkdown(written.join("\n\n"))).replace(/(?<=>)\n/g, ""),
    "<p>Why</p><p><strong>Both</strong> <code>a[0]</code> and __init__ match \\d*2*3 in src/*/a/*/b,<br><em>just</em> as <code>`@x`</code> does:</p>" +
      "<ol><li><p>first</p><ul><li>inner</li></ul><pre><code>@Get()\n</code></pre></li><li><p>second</p></li></ol>" +
      "<pre><code>/merge\n\t```\n</code></pre>",
  );
});

test("whatever a model writes mentions nobody, links nowhere and gives no command", () => {
  const pieces = [
    ...[
      "@team",
      "@dependabot close",
      "@_a",
      "&#64;team",
      "#12",
      "!12",
      "&12",
      "GH-12",
      "[issue:12]",
      "a@example.com",
      "www.example.com",
    ],
    ...["https://example.com", "<https://example.com>", "[a](b)", "![a](b)", "[a]: b", "<img src=x>", "<!-- mark -->"],
    ...["/merge", "\n/approve", "```suggestion\n", "```", "````", "~~~", "`", "``", "\\", "**", "*", "_", "|", ":-:"],
    ...["\n", "\n", "\n\n", "\r", "\u2028", " ", "  ", "    ", "\t", "- ", "1. ", "10) ", "> ", "# ", "===", "@", "a"],
  ];
  const texts = fc.array(fc.constantFrom(...pieces), { maxLength: 25, size: "max" }).map((some) => some.join(""));
  fc.assert(
    fc.property(texts, fc.constantFrom(inertMarkdown, inertMarkdown, inline, codeBlock), (text, write) => {
      const markdown = write(text);
      assert.doesNotMatch(markdown, /(?:^|\n)(?:\/\w|<!--)/);
      assert.doesNotMatch(markdown, /@dependabot/);
      const prose = forge.render(markdown).replace(/<code>[^<]*<\/code>/g, "<code>");
      assert.doesNotMatch(prose, /<(?!\/?(?:p|br|ul|ol|li|pre|code|strong|em)>|ol start)/);
      assert.doesNotMatch(prose, /@\w|(?:[#!]|&amp;|\bGH-|\[issue:)\d|:\/\/|www\./);
    }),
    { numRuns: 3000 },
  );
});
