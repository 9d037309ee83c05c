import type { AgletID } from '../../../lib/aglet-id.ts';
import { AgletProxy } from '../../../lib/aglet-proxy.ts';
import { framesOf } from '../../../lib/error-record.ts';
import type { RuntimeEvent } from '../../runtime/core/events.ts';
import type { DomainName } from '../../runtime/domains/domain.ts';
import { MemoryNetwork } from './memory-network.ts';
import { type HostOptions, type NetworkOptions, settingsOf, urlOfHost } from './options.ts';
import { seededBytes } from './seed.ts';
import { StepRunner } from './step-runner.ts';
import { TestHost } from './test-host.ts';
import { VirtualClock } from './virtual-clock.ts';

const MAX_FAILURES_SHOWN = 5;

/** An entry of a network's `events`. */
export interface NetworkEvent extends RuntimeEvent {
  /** The name of the host where it happened, and the virtual time. */
  host: string;
  time: number;
}

/**
 * Several hosts in one process, with virtual time, for testing aglets.
 *
 * Time passes only in `advance`, and while you await a call that needs it, such as a message whose handler sleeps.
 * Every host has the context property `hosts`: the addresses of them all, as under `aglets run`.
 *
 * @example
 * const network = await TestNetwork.start({ hosts: ['home', 'away'] });
 * const proxy = await network.host('home').create('./boomerang.ts', network.host('away').url);
 * expect(network.journeyOf(proxy)).to.deep.equal(['home', 'away', 'home']);
 * await network.stop();
 */
export class TestNetwork {
  readonly hosts: TestHost[];
  /** All that has happened on any host, in order. */
  readonly events: NetworkEvent[] = [];
  /** The same seed gives the same run. */
  readonly seed: number;
  readonly #clock: VirtualClock;
  readonly #stepRunner: StepRunner;
  /** How many events there were when the test last looked at the failures. */
  #seenCount = 0;

  private constructor(hosts: HostOptions[], domain: DomainName, now: number, seed: number) {
    const clock = new VirtualClock(now);
    const stepRunner = new StepRunner(clock, seededBytes(seed, 'order'));
    const record = (event: RuntimeEvent, { name }: TestHost): void => {
      if (isWarning(event) && !this.warnings.includes(event.text ?? ''))
        console.warn(`${event.className}: ${event.text}`);
      this.events.push({ ...event, host: name, time: clock.now() });
    };
    const surroundings = { clock, stepRunner, domain, record, seed, network: new MemoryNetwork(stepRunner) };
    const addresses = hosts.map(({ name }) => urlOfHost(name));
    this.seed = seed;
    this.#clock = clock;
    this.#stepRunner = stepRunner;
    this.hosts = hosts.map(
      (each) => new TestHost({ ...each, properties: { hosts: addresses, ...each.properties } }, surroundings),
    );
  }

  static async start(options: NetworkOptions = {}): Promise<TestNetwork> {
    const settings = settingsOf(options);
    const network = new TestNetwork(settings.hosts, settings.domain, settings.now, settings.seed);
    const { hosts } = network;
    try {
      if (settings.trust) await Promise.all(hosts.flatMap((host) => hosts.map((other) => host.trust(other))));
      for (const host of hosts) await host.start();
    } catch (error) {
      await network.stop();
      throw error;
    }
    return network;
  }

  host(name: string): TestHost {
    const host = this.hosts.find((each) => each.name === name);
    if (host) return host;
    throw new Error(`There is no host "${name}". There are: ${this.hosts.map((each) => each.name).join(', ')}.`);
  }

  /** The virtual time, in milliseconds since 1970. It is what `Date.now()` gives inside an aglet. */
  get now(): number {
    return this.#clock.now();
  }

  /** The lines that aglets have logged, on all hosts. */
  get output(): string[] {
    return this.#textsOf('showMessage');
  }

  /** Each changed `#private` field that an aglet has left behind. These are printed too, but are no failures. */
  get warnings(): string[] {
    return this.events.filter(isWarning).map(({ text = '' }) => text);
  }

  /** What has failed in aglets. `stop` rejects if one has thrown since this was last read. */
  get failures(): string[] {
    this.#seenCount = this.events.length;
    return this.#textsOf('agletFailed');
  }

  /** The names of the hosts where the aglet has been, in order. */
  journeyOf(aglet: AgletProxy | AgletID | string): string[] {
    const id = String(aglet instanceof AgletProxy ? aglet.getAgletID() : aglet);
    const beginnings = ['agletCreated', 'agletCloned', 'agletArrived'];
    return this.events
      .filter((event) => event.aglet?.id === id && beginnings.includes(event.type))
      .map(({ host }) => host);
  }

  /** Let the aglets do all that they can without time passing. */
  settle(): Promise<void> {
    return this.advance(0);
  }

  /** Let `ms` of virtual time pass, with every timer, alarm and schedule that is due in it. */
  async advance(ms: number): Promise<void> {
    if (!Number.isFinite(ms) || ms < 0)
      throw new RangeError(`Time moves on by a number of milliseconds, not by ${ms}.`);
    await this.#stepRunner.advance(ms);
  }

  /**
   * End every host. Call it after each test, or the process stays alive.
   * Rejects if an aglet has thrown an error that the test has not seen in `failures`.
   */
  async stop(): Promise<void> {
    await this.#stepRunner.finishSteps();
    await Promise.all(this.hosts.map((host) => host.close()));
    const unseen = this.events.slice(this.#seenCount).filter(({ type, error }) => type === 'agletFailed' && error);
    this.#seenCount = this.events.length;
    if (unseen.length > 0) throw new Error(describeUnseen(unseen));
  }

  #textsOf(type: RuntimeEvent['type']): string[] {
    return this.events
      .filter((event) => event.type === type && event.aglet && !isWarning(event))
      .map(({ text = '' }) => text);
  }
}

function describeUnseen(failures: NetworkEvent[]): string {
  const shown = failures
    .slice(0, MAX_FAILURES_SHOWN)
    .map(({ className, host, text, error }) => `${className} on ${host}: ${text}${framesOf(error)}`);
  if (failures.length > shown.length) shown.push(`… and ${failures.length - shown.length} more`);
  return `${shown.join('\n')}\nMend that; or if the test expects it, check network.failures before network.stop().`;
}

function isWarning({ type, aglet, level }: RuntimeEvent): boolean {
  return type === 'showMessage' && aglet !== undefined && level === 'warn';
}
