import { messageOf } from '../../../lib/error-record.ts';
import type { Bundle } from '../../runtime/bundler/bundle.ts';
import type { Inhabitant, Network } from './network.ts';
import type { Screen } from './screen.ts';
import { Story } from './story.ts';
import { parseTypedMessage } from './typed-message.ts';

export type Audience = Pick<Screen, 'showHosts' | 'show' | 'say'>;

/** One run of an aglet on one network, as it is shown. */
export class Session {
  readonly #network: Network;
  readonly #screen: Audience;
  readonly #story: Story;
  #failures = 0;
  #lastErrorShown?: string;

  constructor(network: Network, screen: Audience) {
    this.#network = network;
    this.#screen = screen;
    this.#story = new Story(network.hosts);
    screen.showHosts(network.hosts);
    network.listen((event, host) => {
      const beat = this.#story.beatOf(event, host);
      if (beat?.type === 'failure') this.#failures++;
      if (beat?.type === 'caught') this.#lastErrorShown = beat.text;
      if (beat) screen.show(beat);
    });
  }

  showFrames(): void {
    this.#network.onFrame = (frame, host) => this.#screen.show(this.#story.beatOfFrame(frame, host));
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
    const left = this.#network.inhabitants();
    for (const aglet of left) this.#screen.show(this.#story.waitOf(aglet));
    const ending = left.length === 0 ? 'No aglet is left.' : 'Nothing more can happen.';
    const failures = this.#failures === 1 ? ' There was 1 failure.' : ` There were ${this.#failures} failures.`;
    this.#screen.say('end', this.hasFailed ? ending + failures : ending);
  }

  /** Send what the student has typed. The story shows the message and its reply. */
  async send(line: string): Promise<void> {
    try {
      const { receiver, message } = parseTypedMessage(line);
      await this.#network.proxyOf(this.#find(receiver)).sendMessage(message);
    } catch (error) {
      const text = messageOf(error);
      if (text !== this.#lastErrorShown) this.#screen.say('error', text);
    }
  }

  /** Without a name, the oldest aglet that is left. */
  #find(name: string | undefined): Inhabitant {
    const present = this.#network.inhabitants();
    const living = this.#story.cast.flatMap((id) => present.find((aglet) => aglet.id === id) ?? []);
    const names = living.map(({ id }) => this.#story.nameOf(id));
    const found = living[name === undefined ? 0 : names.indexOf(name)];
    if (found) return found;
    throw new Error(
      names.length > 0 ? `No aglet is named "${name}". There are: ${names.join(', ')}.` : 'No aglet is left.',
    );
  }
}
