const known = new Map<string, unknown>();
const MOST_KNOWN = 100;

/** For costly comparisons of texts: a running review is read many times between two changes. */
export function remembered<T>(key: string, make: () => T): T {
  if (known.size >= MOST_KNOWN) known.clear();
  if (!known.has(key)) known.set(key, make());
  return known.get(key) as T;
}
