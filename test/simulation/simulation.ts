import { Cluster, type Outcome } from './cluster.ts';
import { Faults } from './faults.ts';
import { Indexing } from './indexing.ts';
import { Scribes } from './scribes.ts';
import { Workload } from './workload.ts';

const ERRANDS = 24;
const OUTAGES = 5;
const EDITS = 8;

/** The other seeds have rovers. */
export const hasScribes = (seed: number): boolean => seed % 2 === 1;

/** One seed: errands under faults, and then the recovery. `vary` may change the servers before they start. */
export function simulate(seed: number, vary?: (cluster: Cluster) => void): Promise<Outcome> {
  return Cluster.run(seed, seed % 3 === 0 ? ['A', 'B'] : ['A', 'B', 'C'], async (cluster) => {
    const { world, machines } = cluster;
    const { dice, clock } = world;
    // Small limits are reached; the real ones never would be.
    const limits = dice.chance(0.3) ? { unsettledSpan: 1, backlogCount: 4, postPatienceMs: 200 } : {};
    for (const machine of machines) machine.options.limits = limits;
    // Each server has its own idea of a large state, so that all pairs of the ways to store and send one occur.
    for (const machine of machines) machine.largeState = dice.pick([1, 1, 1000, undefined]);
    vary?.(cluster);
    const rovers = new Workload(cluster);
    const workload = hasScribes(seed) ? new Scribes(cluster) : rovers;
    const indexing = seed % 4 === 0 ? new Indexing(cluster) : undefined;
    await cluster.open();
    await world.finish('Creating aglets', workload.begin());

    if (indexing && dice.chance(0.5)) await world.finish('Watching the site', indexing.watch());

    const spanMs = dice.duration(1000, 400_000);
    const faults = new Faults(cluster, spanMs);
    const scatter = (count: number, act: () => void): void => {
      for (let each = 0; each < count; each++) clock.after(dice.between(0, spanMs), act);
    };
    scatter(ERRANDS, () => workload.act());
    scatter(OUTAGES, () => faults.strike());
    if (indexing) {
      scatter(EDITS, () => indexing.edit());
      scatter(dice.between(0, 1), () => indexing.watch().catch(() => {}));
    }
    await world.run(spanMs + dice.duration(1000, 90_000));

    await faults.end();
    // Whatever was delayed arrives, and whatever was dropped times out.
    await world.run(100_000);
    await cluster.recover(() => [...cluster.operators.unanswered(), ...cluster.memory.waiting()]);
    await rovers.emptyDepots();
    await workload.examineAll();
    await (indexing?.check() ?? cluster.recover());
    await indexing?.close();
  });
}

export function explainFailure(seed: number, { violation, trace }: Outcome, lines = 60): string {
  const left = trace.length - lines;
  return [
    ...(left > 0 ? [`(${left} earlier lines)`] : []),
    ...trace.slice(-lines),
    `Seed ${seed}: ${violation}`,
    `Replay it with: npm run simulate -- --seed ${seed}`,
  ].join('\n');
}
