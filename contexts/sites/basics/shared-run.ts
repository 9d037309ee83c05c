/**
 * Work that is done once for all who ask before it begins. `work` calls `begin` at that moment:
 * whoever asks later may know of something that it has already passed, and gets the next run.
 */
export function sharedRun<Result>(work: (begin: () => void) => Promise<Result>): () => Promise<Result> {
  let waiting: Promise<Result> | undefined;
  return () => {
    if (waiting) return waiting;
    const begin = (): void => {
      if (waiting === run) waiting = undefined;
    };
    const run: Promise<Result> = Promise.resolve(begin).then(work).finally(begin);
    waiting = run;
    return run;
  };
}
