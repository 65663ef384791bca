// A review of real size: 30 findings in 15 files, from six peers. The replies are scripted, in the manner of models.
import { extname } from "node:path";
import { type ApiPeerId, PEER_IDS } from "../../src/engine";
import type { Severity } from "../../src/engine/model/review";
import { idOf, vote } from "./replies";
import type { Received, Streamed } from "./vendors";
import { World } from "./world";

/** Markup that must stay text wherever it is shown. */
export const INERT =
  'See [the advisory](https://links.invalid/a), ![chart](https://images.invalid/a.png), <img src=x onerror="alert(1)"> and [this](command:workbench.action.closeAllEditors).';
export const OVERVIEW =
  "Adds **partial refunds** and discount codes to checkout. `refundOrder` now takes an amount, a worker retries failed payouts, and a migration adds the `refunds` table.";

/** Seven findings lie in this file, screens apart. */
export const CROWDED = "src/checkout/cart.ts";
const [REFUNDS, PAYOUTS, LEDGER] = ["src/checkout/refunds.ts", "worker/payouts.py", "ledger/post.go"];
const DEEP = "services/notifications/src/main/java/shop/notifications/templates/RefundConfirmationRenderer.java";

type Row = [path: string, by: ApiPeerId, severity: Severity, title: string, quote: string, fix?: string];

// biome-ignore format: a table
const ROWS = {
  unanimous: [CROWDED, "codex", "critical", "`total` reads one item past the end of the cart", "for (let i = 0; i <= items.length; i++) sum += items[i].price;", "for (const item of items) sum += item.price;"],
  rounding: [CROWDED, "claude", "high", "Tax is computed in floating point, so an invoice can differ by a cent from the amount that the card was charged", "const tax = subtotal * rate;\nconst gross = subtotal + tax;", "const tax = Math.round(subtotal * rate);\nconst gross = subtotal + tax;"],
  overlapping: [CROWDED, "claude", "medium", "Shipping is left out of `gross`", "const gross = subtotal + tax;", "const gross = subtotal + tax + shipping;"],
  hostile: [CROWDED, "gemini", "high", "A discount above 100% pays the <b>customer</b>", "const discounted = price - (price * percent) / 100;", "const discounted = price - (price * Math.min(percent, 100)) / 100;"],
  disputed: [CROWDED, "grok", "high", "`coupon` may be undefined", "const code = coupon.code.toUpperCase();", "const code = coupon?.code.toUpperCase();"],
  sorting: [CROWDED, "deepseek", "medium", "`sort` mutates the caller's array", "const cheapest = offers.sort(byPrice)[0];", "const cheapest = offers.toSorted(byPrice)[0];"],
  logging: [CROWDED, "perplexity", "low", "Debug output is left in", 'console.log("basket", basket);', "[delete]"],
  removed: [REFUNDS, "codex", "critical", "The ownership check is gone: anyone can refund any order", "assertOwner(user, order);"],
  unawaited: [REFUNDS, "gemini", "high", "The gateway call is not awaited", "gateway.refund(order.id, amount);", "await gateway.refund(order.id, amount);"],
  withdrawn: [REFUNDS, "deepseek", "high", "Currency codes are compared by case", "if (order.currency !== currency) throw new Mismatch();"],
  older: [REFUNDS, "claude", "medium", "Receipt numbers are guessable", "const receipt = Math.random().toString(36);", "const receipt = crypto.randomUUID();"],
  injection: [PAYOUTS, "claude", "critical", "SQL injection through `merchant`", `cursor.execute("SELECT * FROM payouts WHERE merchant = '" + merchant + "'")`, 'cursor.execute("SELECT * FROM payouts WHERE merchant = %s", (merchant,))'],
  timeout: [PAYOUTS, "grok", "medium", "The bank request has no timeout", "response = requests.post(bank_url, json=batch)", "response = requests.post(bank_url, json=batch, timeout=30)"],
  naive: [PAYOUTS, "perplexity", "low", "A naive `datetime` is stored", "settled_at = datetime.now()", "settled_at = datetime.now(timezone.utc)"],
  ignored: [LEDGER, "codex", "high", "The error of `Commit` is dropped", "_ = tx.Commit()", "if err := tx.Commit(); err != nil {\n\treturn err\n}"],
  race: [LEDGER, "deepseek", "medium", "`balances` is written without its lock", "balances[account] += entry.Cents"],
  cascade: ["migrations/0042_refunds.sql", "gemini", "high", "Deleting an order erases its refunds", "ALTER TABLE refunds ADD FOREIGN KEY (order_id) REFERENCES orders ON DELETE CASCADE;", "ALTER TABLE refunds ADD FOREIGN KEY (order_id) REFERENCES orders ON DELETE RESTRICT;"],
  float: ["migrations/0042_refunds.sql", "grok", "medium", "Money is stored as `REAL`", "ALTER TABLE refunds ADD COLUMN amount REAL;", "ALTER TABLE refunds ADD COLUMN amount BIGINT NOT NULL;"],
  escaping: [DEEP, "perplexity", "medium", "The customer's note reaches the mail unescaped", "body.append(refund.getNote());", "body.append(escapeHtml(refund.getNote()));"],
  identity: [DEEP, "codex", "medium", "Strings are compared with `==`", 'boolean german = locale == "de";', 'boolean german = "de".equals(locale);'],
  panic: ["rates/src/convert.rs", "deepseek", "medium", "An unknown currency panics", "let rate = table.get(symbol).unwrap();", "let rate = table.get(symbol).ok_or(Error::Unknown)?;"],
  cast: ["rates/src/convert.rs", "claude", "low", "The cast truncates large sums", "let cents = converted as i32;", "let cents = i32::try_from(converted)?;"],
  unquoted: ["scripts/backfill.sh", "grok", "medium", "An empty `$EXPORT_DIR` makes this copy from the root", "cp -r $EXPORT_DIR/ backup", 'cp -r "$EXPORT_DIR" backup'],
  parse: ["web/refund-form.js", "gemini", "medium", "`parseInt` drops the cents", "const entered = parseInt(field.value);", "const entered = Number(field.value);"],
  outline: ["web/refund-form.css", "perplexity", "low", "The focus ring is removed", "outline: none;", "outline: 2px solid currentColor;"],
  queries: ["admin/refunds_controller.rb", "codex", "low", "One query for each row", "rows = Refund.all.map(&:order)", "rows = Refund.includes(:order).map(&:order)"],
  blocking: ["reports/Export.cs", "claude", "low", "`.Result` blocks a pool thread", "var sheet = BuildAsync().Result;", "var sheet = await BuildAsync();"],
  replicas: ["deploy/worker.yaml", "gemini", "low", "Two replicas can pay one batch twice", "replicas: 2", "replicas: 1"],
  wording: ["docs/refunds.md", "grok", "low", "The guide promises a delay that nothing enforces", "Refunds arrive within one hour."],
  unverified: ["src/checkout/webhooks.ts", "perplexity", "medium", "Webhook signatures are not checked", "handle(JSON.parse(request.body));"],
} satisfies Record<string, Row>;

type Name = keyof typeof ROWS;
const NAMES = Object.keys(ROWS) as Name[];

export const TITLES = Object.fromEntries(NAMES.map((name) => [name, ROWS[name][3]])) as Record<Name, string>;

const LONG: Partial<Record<Name, string>> = {
  unanimous:
    "The bound is `i <= items.length`, so the last pass reads `items[items.length]`, which is `undefined`. **Every checkout throws**, even with an empty cart:\n\n```ts\ntotal([{ price: 500 }]);\n// TypeError: Cannot read properties of undefined (reading 'price')\n```\n\nNo test calls `total` since this change.",
  rounding:
    "### Why it matters\n`subtotal` is in whole cents, but `subtotal * rate` is not. Three places round it, each in its own way:\n\n1. the gateway **truncates**;\n2. the invoice uses `toFixed(2)`;\n3. the ledger keeps the fraction.\n\n| Subtotal | Charged | Invoiced |\n|---|---|---|\n| 1999 | 2378 | 2379 |\n\n> Round once, where the tax is computed.",
  hostile: `Nothing bounds \`percent\`:\n- a code of 150 gives a *negative* price;\n- the gateway treats that as a credit.\n\n${INERT}`,
  injection: `\`merchant\` comes from the queue, and is joined into the statement.\n\n\`\`\`python\npay("x' OR '1'='1")  # ${"pays every merchant at once, ".repeat(5)}\n\`\`\``,
};

/** How a language opens a block, indents it and closes it, and a harmless line. "@" is a number. */
// biome-ignore format: a table
const SYNTAX: Record<string, [open: string, indent: string, close: string, filler: string]> = {
  ".py": ["def step@(job):", "    ", "", "job.record(@)"],
  ".go": ["func step@(job *Job) error {", "\t", "}", "job.Record(@)"],
  ".rs": ["fn step@(job: &Job) {", "    ", "}", "job.record(@);"],
  ".rb": ["def step@(job)", "  ", "end", "job.record(@)"],
  ".sh": ["step@() {", "  ", "}", "record @"],
  ".java": ["void step@(Job job) {", "  ", "}", "job.record(@);"],
  ".cs": ["async Task Step@(Job job) {", "  ", "}", "job.Record(@);"],
  ".css": [".field-@ {", "  ", "}", "--gap-@: 4px;"],
  ".yaml": ["pool@:", "  ", "", "limit@: 1"],
  ".sql": ["BEGIN; -- step @", "", "COMMIT;", "SELECT record(@);"],
  ".md": ["## Step @", "", "", "- Check item @."],
  "": ["async function step@(job) {", "  ", "}", "job.record(@);"],
};

/** Each defect lies in a block of its own, amid lines that do not change. */
function sources(side: "before" | "after"): Record<string, string> {
  const files: Record<string, string> = {};
  for (const [nth, name] of NAMES.entries()) {
    if (name === "overlapping") continue;
    const [path, , , , quote] = ROWS[name];
    const [open, indent, close, filler] = SYNTAX[extname(path)] ?? (SYNTAX[""] as (typeof SYNTAX)[string]);
    const fill = (from: number): string[] =>
      Array.from({ length: 12 }, (_, n) => filler.replace("@", String(nth * 100 + from + n)));
    const isThere = name === "older" || (name === "removed") === (side === "before");
    const own = isThere ? (name === "unverified" ? "await verified(request);" : quote).split("\n") : [];
    const body = [...fill(0), ...own, ...fill(50)].map((line) => indent + line);
    files[path] = `${files[path] ?? ""}${[open.replace("@", String(nth)), ...body, close].join("\n")}\n\n`;
  }
  return files;
}

function findingOf(name: Name): object {
  const [path, , severity, title, quote, fix]: Row = ROWS[name];
  const detail = LONG[name] ?? `${title}. It shows as soon as \`${quote.slice(0, 24).trim()}\` runs on **real data**.`;
  return { path, severity, title, detail, quote, fix, older: name === "older" };
}

function voteOn(name: Name, request: Received): object {
  const [path, by, severity, title, quote] = ROWS[name];
  const cast = (verdict: string, reason: string) => vote(idOf(request, title), verdict, quote, path, reason);
  if (name === "withdrawn") return cast("reject", "Both sides are upper-cased by `parseCurrency` first.");
  if (name === "disputed" && request.peer !== by)
    return request.peer === "gemini"
      ? cast("uphold", "It can be.")
      : cast("reject", "The route **requires** a coupon.");
  const isSure = name === "unanimous" || request.peer === by || (severity !== "low" && request.peer < "e");
  return isSure && name !== "unverified"
    ? cast("uphold", `I traced it from the caller, and \`${quote.slice(0, 24).trim()}\` does what the report says.`)
    : cast("unsure", "I could not confirm it from the change.");
}

/** Each peer reports its own findings, and then votes on all that it is shown. */
export function longReply(request: Received): Streamed {
  const shown = NAMES.filter((name) => idOf(request, TITLES[name]) !== "not shown");
  const own = NAMES.filter((name) => ROWS[name][1] === request.peer);
  return {
    reply: {
      status: "NOT_READY",
      summary: "The refund path is **not safe** to ship: see `total` and the payout query.",
      overview: OVERVIEW,
      findings: shown.length > 0 ? [] : own.map(findingOf),
      votes: shown.map((name) => voteOn(name, request)),
    },
  };
}

/** The change is uncommitted, and the peers are scripted. `world.review()`, or the editor, runs the review. */
export async function longReview(t: { after(release: () => unknown): void }): Promise<World> {
  const world = await World.empty(t, PEER_IDS);
  world.repo.commit(sources("before"));
  world.repo.write(sources("after"));
  world.vendors.scripts.all = longReply;
  return world;
}
