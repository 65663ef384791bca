/** Runs `work` once at a time, with at most one run waiting. A call resolves after a run that began later than the call. */
export function oneAtATime(work: () => Promise<void>): () => Promise<void> {
  let last = Promise.resolve();
  let isWaiting = false;
  const run = (): Promise<void> => {
    isWaiting = false;
    return work();
  };
  return () => {
    if (isWaiting) return last;
    isWaiting = true;
    last = last.then(run, run);
    return last;
  };
}
