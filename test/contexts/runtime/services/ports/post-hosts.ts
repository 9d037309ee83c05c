import { expect } from 'chai';
import { eventually } from '../../../../support/scratch.ts';
import type { Host } from '../../core/handover/hosts.ts';

export const drained = (host: Host) => eventually(() => expect(host.store.outbox.queues()).to.deep.equal([]));

export const holds = (host: Host, count: number, port = 'inbox') =>
  eventually(() => expect(host.store.ports.backlogOf(port).count).to.equal(count));

export async function takeAll(host: Host, name = 'inbox') {
  const values: unknown[] = [];
  const port = host.context.getPort(name);
  for (let post = await port.take(); post; post = await port.take()) values.push(post.value);
  return values;
}

export async function postAll(host: Host, to: Host | 'by name', ...values: unknown[]) {
  const port = to === 'by name' ? host.context.findPort('inbox') : host.context.getPort('inbox', to.url);
  for (const value of values) await port.post(value);
}
