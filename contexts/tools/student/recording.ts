import { EventEmitter, once } from 'node:events';
import { clipped } from '../../common/clipped.ts';
import type { Host } from './network.ts';
import { Reel, type ReelRecord } from './reel.ts';
import type { Beat } from './story.ts';

export interface Conclusion {
  /** An `error` kept the latest run from beginning. */
  type: 'end' | 'error';
  text: string;
}

export interface Setting {
  /** It counts from 1. Before the first has begun it is 0. */
  run: number;
  file: string;
  hosts: Pick<Host, 'name' | 'url' | 'sites'>[];
}

/** What a follower is told. A `reel` takes the place of all that came before. */
export type RecordingItem =
  | { type: 'reel'; setting: Setting; reel: ReelRecord }
  | { type: 'beat'; beat: Beat }
  | { type: 'conclusion'; conclusion: Conclusion };

const MAX_TEXT_LENGTH = 1000;
const MAX_FRAMES = 6;

/** The latest run, kept for browsers that come at any time. */
export class Recording {
  readonly #changes = new EventEmitter().setMaxListeners(0);
  #setting: Setting = { run: 0, file: '', hosts: [] };
  #reel = new Reel();
  #conclusion?: Conclusion;

  begin(hosts: Setting['hosts'], file: string): void {
    this.#setting = {
      run: this.#setting.run + 1,
      file,
      hosts: hosts.map(({ name, url, sites }) => ({ name, url, sites })),
    };
    this.#reel = new Reel();
    this.conclude(undefined);
  }

  /** Its value is left out, since its text shows the start of that. */
  add({ value: _value, frames, ...beat }: Beat): void {
    const texts = Object.entries(beat).map(([key, each]) => [key, typeof each === 'string' ? startOf(each) : each]);
    this.#reel.add({ ...Object.fromEntries(texts), frames: frames?.slice(0, MAX_FRAMES).map(startOf) });
    this.#changes.emit('change');
  }

  conclude(conclusion: Conclusion | undefined): void {
    this.#conclusion = conclusion;
    this.#changes.emit('change');
  }

  /** All so far, and then what comes, until `signal` is aborted. Nothing is queued for a follower that is slow. */
  async *follow(signal: AbortSignal): AsyncGenerator<RecordingItem> {
    let told: { reel: Reel; position: number; conclusion?: Conclusion } | undefined;
    while (!signal.aborted) {
      const [reel, conclusion] = [this.#reel, this.#conclusion];
      if (told?.reel !== reel || told.position < reel.first) {
        told = { reel, position: reel.last };
        yield { type: 'reel', setting: this.#setting, reel: reel.toRecord() };
      } else if (told.position < reel.last) {
        yield { type: 'beat', beat: reel.beatAfter(told.position++) as Beat };
      } else if (conclusion && told.conclusion !== conclusion) {
        told.conclusion = conclusion;
        yield { type: 'conclusion', conclusion };
      } else {
        await once(this.#changes, 'change', { signal }).catch(() => {});
      }
    }
  }
}

function startOf(text: string): string {
  // The copy lets go of the long text, which a slice would keep alive.
  return text.length > MAX_TEXT_LENGTH ? structuredClone(clipped(text, MAX_TEXT_LENGTH)) : text;
}
