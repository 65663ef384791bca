// Settings of the cross-review MCP server that have no meaning here. They stop nothing, and doctor names them.

// Caching needs no setting, the price library has the special rates, the limits on asks are fixed, and no reply is simulated.
// Judges run only when the operator calls them: straight after a round, they would read the very draft that raised the ask.
const KEYS = [
  /^(version|log_level|stub|dashboard_port)$/,
  /^(cache|token_streaming|evidence_judge_autowire|evidence_broker|model_cost_rates)(\.|$)/,
  /^perplexity\.(search_context_size|disable_search|probe_mode)$/,
  /^cost_rates\.\w+\.\w*(cache|fee|promo|long|extended|threshold|citation|search|reasoning)/,
];

/** Variables that are read, though not as settings. */
const READ_ELSEWHERE = ["DATA_DIR", "CONFIG_FILE", "CALLER_TOKEN", "DEBUG", "PRECOMPILE"];

export function isForeignKey(key: string): boolean {
  return KEYS.some((pattern) => pattern.test(key));
}

/** `known` are without "CROSS_REVIEW_". */
export function unreadVariables(env: NodeJS.ProcessEnv, known: ReadonlySet<string | null>): string[] {
  return Object.keys(env).filter((name) => {
    const [, own] = /^CROSS_REVIEW_(.+)$/.exec(name) ?? [];
    return own !== undefined && Boolean(env[name]) && !known.has(own) && !READ_ELSEWHERE.includes(own);
  });
}
