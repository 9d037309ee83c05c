import fs from 'node:fs';
import { DETECTOR_BUNDLE } from '../../contexts/indexer/detectors/detector-bundle.ts';
import { Detectors } from '../../contexts/indexer/detectors/detectors.ts';
import { portQueue } from '../../contexts/indexer/intake/digest-queue.ts';
import { Intake } from '../../contexts/indexer/intake/intake.ts';
import type { FeedPosition, Repository } from '../../contexts/indexer/repository/repository.ts';
import { catchUp } from '../../contexts/indexer/search/projection.ts';
import type { SearchIndex, Writing } from '../../contexts/indexer/search/search-index.ts';
import { SqliteRepository } from '../../contexts/indexer/sqlite/sqlite-repository.ts';
import { readBundle } from '../../contexts/runtime/bundler/bundle.ts';
import { DIGEST_PORT, writeInventory } from '../../lib/digest.ts';
import type { Cluster } from './cluster.ts';
import { type Life, type Machine, nick } from './machine.ts';
import { MemorySite } from './site.ts';
import { demand, silence, Violation } from './world.ts';

const detectorCode = readBundle(fs.readFileSync(DETECTOR_BUNDLE, 'utf8'));
const FILLER = 'The ferry leaves the harbour twice a day, unless the wind is in the north.';

/** A site on the second machine, and its index on the first, joined by the real detector, intake and repository. */
export class Indexing {
  readonly #cluster: Cluster;
  readonly #indexer: Machine;
  readonly #host: Machine;
  readonly #site = new MemorySite();
  readonly #repository = new SqliteRepository(':memory:');
  /** What search would show: the text of each page. */
  readonly #shown = new Map<string, string>();
  #position?: FeedPosition;
  #lastEdit = 0;
  /** The digests of these epochs may find the index out of step, which is for the supervisor to repair. */
  readonly #excused = new Set<number>();
  #lastEpoch = 0;

  /** Make it before the machines start. */
  constructor(cluster: Cluster) {
    const site = this.#site;
    this.#cluster = cluster;
    [this.#indexer, this.#host] = cluster.machines as [Machine, Machine];
    this.#host.sites = { urls: [site.url], site: (url) => (url === site.url ? site : undefined) };
    this.#host.onBirth.push((life) => life.onEnd.push(() => site.listeners.clear()));
    this.#indexer.onStarted.push((life) => this.#startIntake(life));
    this.#excuseOutdatedInventories();
    for (const name of ['a', 'b', 'c']) site.edit(name, FILLER);
  }

  edit(): void {
    const { world } = this.#cluster;
    const name = world.dice.pick(['a', 'b', 'c', 'd', 'e']);
    // Few texts, so that pages also go back to what they were.
    const text = world.dice.chance(0.25) ? undefined : `${FILLER} Edition ${++this.#lastEdit % 3}.`;
    world.note(this.#host.name, `has its page ${name} ${text ? 'edited' : 'removed'}`);
    this.#site.edit(name, text);
  }

  /** Send a detector. Whether that is needed is for the supervisor to say, which is not simulated. */
  async watch(): Promise<void> {
    const { life } = this.#indexer;
    if (!life || life.isStopping) return;
    const { world } = this.#cluster;
    const repository = this.#repositoryFor(life);
    const detectors = new Detectors(life.runtime, detectorCode, life.store.aglets);
    const site = this.#site.url;
    const agletId = world.dice.bytes(8).toString('hex');
    world.note(this.#indexer.name, `is asked to watch the site, with the detector ${nick(agletId)}`);
    const orders = { site, host: this.#host.url, schedule: 'auto', maxDelayMs: 300_000, rules: {} };
    const watch = await repository.proposeWatch({ ...orders, agletId, edition: '' });
    this.#lastEpoch = watch.epoch;
    await detectors.launch(watch, writeInventory(site, await repository.inventory(site)) || undefined);
  }

  /** After the faults. A detector that has reported once must have kept the index right, with no repair unless excused. */
  async check(): Promise<void> {
    const { world } = this.#cluster;
    const before = await this.#repository.watch(this.#site.url);
    if (before && !before.fault && !this.#hasSetAside()) world.count('detector: outlived the faults');
    else await world.finish('Watching the site', this.watch());
    await this.#cluster.recover(() => {
      const { pages } = this.#site;
      const urls = [...new Set([...pages.keys(), ...this.#shown.keys()])];
      return urls.flatMap((url) =>
        pages.get(url)?.text === this.#shown.get(url) ? [] : `the index is wrong on ${url}`,
      );
    });
    const state = await this.#repository.watch(this.#site.url);
    demand(state && !state.fault, () => `The index is out of step with its detector: ${state?.fault}`);
  }

  close(): Promise<void> {
    return this.#repository.close();
  }

  /**
   * A new detector's inventory is out of date if the old one reports a change meanwhile. The repository is watched for
   * that, since a server may crash after applying a digest and before its intake has told anybody.
   */
  #excuseOutdatedInventories(): void {
    const apply = this.#repository.apply.bind(this.#repository);
    this.#repository.apply = async (packed, ...rest) => {
      const outcome = await apply(packed, ...rest);
      const { epoch, changes } = packed.digest;
      if (outcome.applied && changes.length > 0)
        for (let later = epoch + 1; later <= this.#lastEpoch; later++) this.#excused.add(later);
      return outcome;
    };
  }

  #hasSetAside(): boolean {
    return this.#host.disk.all('SELECT 1 FROM outbox WHERE port = ? AND refusal IS NOT NULL', DIGEST_PORT).length > 0;
  }

  #startIntake(life: Life): void {
    const { world } = this.#cluster;
    const { ports } = life.runtime;
    // Digests are unpacked on a thread.
    const ended = new Promise<void>((resolve) => life.onEnd.push(resolve));
    const consume = ports.consume.bind(ports);
    ports.consume = (taker, name, use) =>
      consume(taker, name, (post) => {
        if (life.isOver) return silence();
        const work = use(post);
        // A server may stop in the middle of it, and then it never ends.
        void world.track(Promise.race([work, ended])).catch(() => {});
        return work;
      });
    const [repository, index] = [this.#repositoryFor(life), this.#searchIndex()];
    const parts = { digests: portQueue(life.runtime), repository, catchUpSearch: () => catchUp(repository, index) };
    const intake = new Intake(parts, (text, level) => life.runtime.events.log(text, level), life.clock);
    intake.listen(({ digest: { epoch, seq, status, changes }, outcome }) => {
      const fate = outcome.applied ? 'applied' : `set aside as ${outcome.reason}`;
      world.count(`digest: ${fate}`);
      if (changes.some((change) => 'base' in change && change.base)) world.count('digest: with a difference');
      world.note(life.machine.name, `has digest ${epoch}.${seq} (${status}, ${changes.length} changes) ${fate}`);
      if (!outcome.fault) return;
      if (this.#excused.has(epoch) || this.#hasSetAside()) world.count('detector: needs a repair');
      else world.fail(new Violation(`The index is out of step with its detector: ${outcome.fault}`));
    });
    // A server whose port cannot be opened does not start.
    intake.start().catch(() => life.isOver || life.machine.crash('cannot start'));
  }

  /** The repository commits in real time, and takes nothing from a life that is over. */
  #repositoryFor(life: Life): Repository {
    const { world } = this.#cluster;
    const tracked = <Part extends object>(part: Part): Part =>
      new Proxy(part, {
        get(_, name) {
          const member = Reflect.get(part, name);
          if (typeof member !== 'function') return tracked(member as object);
          return (...args: unknown[]) => (life.isOver ? silence() : world.track(member.apply(part, args)));
        },
      });
    return tracked(this.#repository);
  }

  #searchIndex(): SearchIndex {
    const writing: Omit<Writing, 'start'> = {
      finish: async () => {},
      reset: async (feed) => {
        this.#shown.clear();
        this.#position = { feed, seq: 0 };
      },
      update: async (updates) => {
        for (const { url, content, seq } of updates) {
          if (content) this.#shown.set(url, content.text);
          else this.#shown.delete(url);
          (this.#position as FeedPosition).seq = seq;
        }
      },
    };
    const projection: Pick<SearchIndex, 'position' | 'beginWriting'> = {
      position: async () => this.#position,
      beginWriting: async () => ({ ...writing, start: this.#position && { ...this.#position } }),
    };
    return projection as SearchIndex;
  }
}
