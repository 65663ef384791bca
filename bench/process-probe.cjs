// Loaded into a measured process. It notes the peak memory, and the longest time that the event loop stood still.
const { writeFileSync } = require("node:fs");

let last = null;
let longestStallMs = 0;
setInterval(() => {
  const now = performance.now();
  longestStallMs = Math.max(longestStallMs, now - (last ?? now));
  last = now;
}, 2).unref();

process.on("exit", () => {
  const figures = { longestStallMs, peakMb: process.resourceUsage().maxRSS / 1000 };
  writeFileSync(process.env.PROBE_FILE, JSON.stringify(figures));
});
