import { keyIn } from '../../../atp/addresses/key-address.ts';
import { writeInventory } from '../../../lib/digest.ts';
import type { IndexerParts } from '../parts.ts';
import { notConnected } from '../reports/reports.ts';
import type { Orders, Watch } from '../repository/repository.ts';
import { CRAWL, isStandIn } from '../repository/routing.ts';
import { Greeting } from './greeting.ts';

/** Time for a host to receive and store an inventory, on top of the usual wait. */
const INVENTORY_CHARACTERS_PER_MS = 50;

/**
 * Send a detector to a site's host, with a list of the pages that the index has.
 * The site's old watch stays in force unless the new one reports from there.
 */
export async function sendDetector(parts: IndexerParts, orders: Orders): Promise<Watch> {
  const { repository, intake, detectors, dismissals, watchCopies, tasks, crawls, limits } = parts;
  const { site, host } = orders;
  await detectors.checkWelcome(host);
  const agletId = detectors.newId();
  const edition = detectors.editionFor(orders);
  const watch = await repository.proposeWatch({ ...orders, agletId, edition }, watchCopies.nextEpoch(site));

  const greeting = new Greeting(parts, watch);
  try {
    const indexed = await repository.inventory(site);
    await crawls.prepare(orders, indexed);
    const listed = writeInventory(site, indexed);
    const inventory = listed.length <= limits.inventorySize ? listed : '';
    await detectors.launch(watch, inventory || undefined);
    tasks.closing.throwIfAborted();
    const waitMs = limits.digestWaitMs + inventory.length / INVENTORY_CHARACTERS_PER_MS;
    const receipt = await greeting.waitFor(waitMs);
    if (!receipt) throw new Error(silence(parts, host));
    const { digest, outcome } = receipt;
    if (!outcome.applied) throw new Error(outcome.detail);
    if (digest.status !== 'ready')
      throw new Error(digest.error ?? `The detector began with "${digest.status}", not "ready".`);
    await Promise.all(outcome.replaced.map((old) => dismissals.dismiss(old)));
  } catch (error) {
    tasks.closing.throwIfAborted();
    await intake.change(() => repository.abandonWatch(site, watch.epoch));
    // The greeting may have come in the same moment.
    if ((await repository.watch(site))?.watch.epoch !== watch.epoch) {
      await dismissals.dismiss(watch);
      throw error;
    }
  } finally {
    greeting.close();
    if (!tasks.closing.aborted) await crawls.settle(site);
  }
  await watchCopies.save(watch);
  if (!isStandIn(orders)) await parts.refusals.lift(site);
  return watch;
}

/** Why no digest has come. */
export function silence({ intake, detectors, limits }: IndexerParts, host: string): string {
  if (intake.problem) return `The index cannot be written: ${intake.problem}`;
  if (host === CRAWL)
    return `Its detector has made no digest in ${limits.digestWaitMs / 1000} s. The indexer's log may say why.`;
  const nothing = `No digest has come from ${host} in ${limits.digestWaitMs / 1000} s.`;
  if (keyIn(host))
    return `${nothing} ${detectors.isConnected(host) ? 'Its log may say why.' : notConnected(host, detectors.home)}`;
  return (
    `${nothing} That host must be able to connect to ${detectors.home}. ` +
    'If it cannot, start the indexer with --listen and --advertise set to an address that it can reach.'
  );
}
