import { expect } from 'chai';
import { explainFailure, simulate } from './simulation.ts';

const SEEDS = 200;
/** Any change of the runtime deals the seeds anew, and the rarest path may then need more of them. */
const MOST_SEEDS = 600;

const RARE_PATHS = [
  ...['dropped', 'duplicated', 'delayed', 'proxy error', 'cut', 'partitioned'].map((each) => `network: ${each}`),
  ...['crash before', 'crash after', 'full', 'error, stored', 'error, not stored'].map((each) => `commit: ${each}`),
  ...['count', 'dispatch', 'shuttle', 'retract', 'clone', 'sleep', 'dispose', 'post'].map((each) => `${each}: done`),
  ...['refused', 'refused again', 'accepted again', 'below the floor'].map((each) => `DISPATCH: ${each}`),
  ...['refused', 'refused again', 'accepted again'].map((each) => `RESOLVE: ${each}`),
  ...['applied', 'with a difference', 'set aside as stale'].map((each) => `digest: ${each}`),
  ...['mail', 'post aglet', 'collect'].map((each) => `${each}: done`),
  ...['relay twice', 'change in a timer', 'change and clone', 'change on arrival'].map((each) => `${each}: done`),
  ...['circle', 'line'].flatMap((each) => [`${each} of waits: on one server`, `${each} of waits: across servers`]),
  ...['stored', 'accepted', 'its base is lost'].map((each) => `delta: ${each}`),
  'spoil: failed',
  'aglet collected',
  'post set aside',
  'post promised to a collector',
  'return before the verdict',
  'dispatch: in doubt',
  'retract: in doubt',
  'clock: back',
  'clock: forward',
  'clean stop',
  'unflushed commits lost',
  'trace forgotten',
  'detector: outlived the faults',
];

describe('the simulator', () => {
  it('finds nothing lost, doubled or forgotten in the first six seeds', async () => {
    for (let seed = 1; seed <= 6; seed++) {
      const outcome = await simulate(seed);
      if (outcome.violation) expect.fail(explainFailure(seed, outcome));
    }
  });

  it(`finds nothing lost, doubled or forgotten in ${SEEDS} seeds, which take every rare path @long`, async () => {
    const untaken = new Set(RARE_PATHS);
    for (let seed = 1; seed <= (untaken.size > 0 ? MOST_SEEDS : SEEDS); seed++) {
      const outcome = await simulate(seed);
      if (outcome.violation) expect.fail(explainFailure(seed, outcome));
      for (const path of Object.keys(outcome.counts)) untaken.delete(path);
    }
    expect([...untaken]).to.deep.equal([]);
  }).timeout(300_000);

  it('gives the same trace for the same seed, whatever has run before', async () => {
    const [withIndex, withScribes] = [await simulate(8), await simulate(9)];
    expect(withIndex.trace).to.have.length.above(100).and.not.deep.equal(withScribes.trace);
    expect(await simulate(9)).to.deep.equal(withScribes);
    expect(await simulate(8)).to.deep.equal(withIndex);
  });
});
