/** The places of a setting, from the one that beats the others. */
export const LAYERS = ["editor", "variable", "config"] as const;
export type Layer = (typeof LAYERS)[number];

/** What each place gives for a setting, by the setting's path in config.json. */
export type LayeredValues = Map<string, Partial<Record<Layer, unknown>>>;
