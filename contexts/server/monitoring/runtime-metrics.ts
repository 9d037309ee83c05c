import type { Sample } from '../../common/metric.ts';
import type { Runtime } from '../../runtime/runtime.ts';
import type { Census } from '../../runtime/store/tables/census.ts';
import type { Hooks } from '../hooks.ts';
import { ownerMetrics } from './owner-metrics.ts';

export interface Measured {
  runtime: Runtime;
  census: Census;
  traffic(): { received: number; sent: number };
}

/** Listed, so that each has a series before it first happens. */
const STATES = ['active', 'inactive', 'leaving', 'quarantined'];
const DIRECTIONS: Record<string, 'in' | 'out'> = { agletArrived: 'in', agletDispatched: 'out', agletReverted: 'out' };

export function measureRuntime({ runtime, census, traffic }: Measured, hooks: Hooks): void {
  const transfers = { in: 0, out: 0 };
  let failures = 0;
  runtime.events.listen(({ type }) => {
    const direction = DIRECTIONS[type];
    if (direction) transfers[direction]++;
    if (type === 'agletFailed') failures++;
  });
  const inMemory = () => runtime.residents.inMemory();

  function byState(): Sample[] {
    const counts = Object.fromEntries(STATES.map((state) => [state, 0]));
    for (const { state, count } of census.agletsByState()) counts[state] = count;
    // The store does not know of a suspension, which `aglets list` shows as inactive.
    const suspended = inMemory().filter(({ activity }) => activity === 'suspended').length;
    const { active = 0, inactive = 0 } = counts;
    return labelled('state', { ...counts, active: active - suspended, inactive: inactive + suspended });
  }

  hooks.metrics.push(
    ...ownerMetrics(() => runtime.quotas.usage()),
    { name: 'residents', help: 'Aglets on this server, by state.', read: byState },
    { name: 'transfers_total', help: 'Aglets that arrived or left.', read: () => labelled('direction', transfers) },
    {
      name: 'transfers_in_doubt',
      help: 'Aglets that were sent to a server which has not said whether it took them.',
      read: () => inMemory().filter(({ custody }) => custody === 'in-doubt').length,
    },
    { name: 'failures_total', help: 'Errors and overruns of aglets.', read: () => failures },
    { name: 'outbox_posts', help: 'Posts that are not delivered yet.', read: () => census.outbox().count },
    {
      name: 'outbox_held',
      help: 'Posts that wait for the operator to release or discard them.',
      read: () => runtime.portService.outboxControl.countHeld(),
    },
    { name: 'outbox_bytes', help: 'Size of the posts that are not delivered yet.', read: () => census.outbox().size },
    { name: 'ports', help: 'Object ports on this server.', read: () => census.ports() },
    { name: 'port_posts', help: 'Posts that wait in ports here.', read: () => census.posts().count },
    { name: 'port_bytes', help: 'Size of the posts that wait in ports here.', read: () => census.posts().size },
    { name: 'received_bytes_total', help: 'Bytes of ATP from other servers.', read: () => traffic().received },
    { name: 'sent_bytes_total', help: 'Bytes of ATP to other servers.', read: () => traffic().sent },
  );
}

function labelled(label: string, values: Record<string, number>): Sample[] {
  return Object.entries(values).map(([name, value]) => [{ [label]: name }, value]);
}
