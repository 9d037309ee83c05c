import { messageOf } from '../../../lib/error-record.ts';
import type { Bundle } from '../../runtime/bundler/bundle.ts';
import { EventDescriber } from './event-describer.ts';
import { parseOrder } from './host-orders.ts';
import type { Screen } from './screen.ts';
import type { HostedAglet, ThrowawayNetwork } from './throwaway-network.ts';
import { parseTypedMessage } from './typed-message.ts';

export interface RunOutput extends Pick<Screen, 'showHosts' | 'show'> {
  say(type: Parameters<Screen['say']>[0], text: string, hasFailed?: boolean): void;
}

/** One run of an aglet on one network, as it is shown. */
export class AgletRun {
  readonly #network: ThrowawayNetwork;
  readonly #screen: RunOutput;
  readonly #describer: EventDescriber;
  #failures = 0;
  #lastErrorShown?: string;

  constructor(network: ThrowawayNetwork, screen: RunOutput) {
    this.#network = network;
    this.#screen = screen;
    this.#describer = new EventDescriber(network.hosts);
    screen.showHosts(network.hosts);
    network.onFault = (...args) => screen.show(this.#describer.entryOfFault(...args));
    network.listen((event, host) => {
      const entry = this.#describer.entryOf(event, host);
      if (entry?.type === 'failure') this.#failures++;
      if (entry?.type === 'caught') this.#lastErrorShown = entry.text;
      if (entry) screen.show(entry);
    });
  }

  showFrames(): void {
    this.#network.onFrame = (frame, host) => this.#screen.show(this.#describer.entryOfFrame(frame, host));
  }

  get hasFailed(): boolean {
    return this.#failures > 0;
  }

  /** Resolves when it is over, or has been aborted. */
  async play(bundle: Bundle, init: unknown, untilStill: boolean, signal: AbortSignal): Promise<void> {
    await this.#network.create(bundle, init).catch((error) => {
      // An aglet that could not be constructed has been shown failing, with its line.
      if (!this.hasFailed) throw error;
    });
    await this.#network.whenOver(untilStill, signal);
    if (signal.aborted) return;
    const left = this.#network.hostedAglets();
    for (const aglet of left) this.#screen.show(this.#describer.waitOf(aglet));
    const ending = left.length === 0 ? 'No aglet is left.' : 'Nothing more can happen.';
    const failures = this.#failures === 1 ? ' There was 1 failure.' : ` There were ${this.#failures} failures.`;
    this.#screen.say('end', this.hasFailed ? ending + failures : ending);
  }

  /** Carry out what the student has typed. The timeline shows what comes of it. */
  async send(line: string): Promise<void> {
    try {
      const { host, order } = parseOrder(line) ?? {};
      if (order) return await this.#network.order(host as string, order);
      const { receiver, message } = parseTypedMessage(line);
      await this.#network.proxyOf(await this.#find(receiver)).sendMessage(message);
    } catch (error) {
      const text = messageOf(error);
      if (text !== this.#lastErrorShown) this.#screen.say('error', text);
    }
  }

  /** Without a name, the oldest aglet that is left. */
  async #find(name: string | undefined): Promise<HostedAglet> {
    const present = await this.#network.everyAglet();
    const living = this.#describer.everyAglet.flatMap((id) => present.find((aglet) => aglet.id === id) ?? []);
    const names = living.map(({ id }) => this.#describer.nameOf(id));
    const found = living[name === undefined ? 0 : names.indexOf(name)];
    if (found?.host.isCrashed) {
      throw new Error(
        `${this.#describer.nameOf(found.id)} is on ${found.host.name}, which has crashed. Bring it back first.`,
      );
    }
    if (found) return found;
    throw new Error(
      names.length > 0 ? `No aglet is named "${name}". There are: ${names.join(', ')}.` : 'No aglet is left.',
    );
  }
}
