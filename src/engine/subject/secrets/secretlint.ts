export { lintSource } from "@secretlint/core";
export { secretLintProfiler } from "@secretlint/profiler";
export { rules } from "@secretlint/secretlint-rule-preset-recommend";
