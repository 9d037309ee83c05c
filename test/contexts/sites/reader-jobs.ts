import { ReaderThread } from '../../../contexts/sites/reader/reader-thread.ts';

/** Call it in a `describe`. It records the jobs that readers' threads finish during each test. */
export function useReaderJobs() {
  const { metered } = ReaderThread.prototype;
  const done = [];
  const forget = () => void done.splice(0);
  beforeEach(() => {
    forget();
    ReaderThread.prototype.metered = function (onWork) {
      const thread = metered.call(this, onWork);
      const run = async (name, ...parameters) => {
        const result = await thread.run(name, ...parameters);
        done.push({ name, targets: parameters[1], result });
        return result;
      };
      return { run };
    } as typeof metered;
  });
  afterEach(() => {
    ReaderThread.prototype.metered = metered;
  });
  return { done, forget, named: (name) => done.filter((job) => job.name === name) };
}
