import type { Micros } from "../base/money";
import type { CallEstimate } from "../peers/estimate";

/**
 * The output limit of a call that shares `money` with other waiting ones: the highest that all can have alike, in tokens.
 * Those that would not fit beside it even with their least limit get no share, and wait. If the call itself does not
 * fit, this is its least limit.
 */
export function fairLimit(call: CallEstimate, others: readonly CallEstimate[], money: Micros): number {
  const together = [call];
  let needed = call.least;
  for (const other of others) {
    if (needed + other.least > money) continue;
    together.push(other);
    needed += other.least;
  }
  const within = ({ limits }: CallEstimate, limit: number): number =>
    Math.max(limits.least, Math.min(limits.whole, limit));
  const fits = (limit: number): boolean =>
    together.reduce((sum, one) => sum + one.worstAt(within(one, limit)), 0) <= money;

  let [low, high] = [call.limits.least, call.limits.whole];
  while (low < high) {
    const middle = Math.ceil((low + high) / 2);
    if (fits(middle)) low = middle;
    else high = middle - 1;
  }
  return low;
}
