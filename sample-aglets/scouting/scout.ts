import {
  MachineAglet,
  type MachineDefinition,
  Message,
  type RouteSample,
  routeSampleOf,
  type ScoutSettings,
  type Web,
  type WebFailure,
} from 'aglets';
import type { Posting } from './crew.ts';
import { excessOfLosses, qualityOf, ROUND } from './quality.ts';

export interface Errand {
  origin: string;
  page: string;
  settings: ScoutSettings;
}

export interface Round {
  scout: number;
  origin: string;
  samples: RouteSample[];
  /** Why it was cut short, if no request could be sent. */
  obstacle?: string;
  isOutOfScope?: boolean;
}

/** No sample is begun later than this in a round, which a long Crawl-delay therefore cuts short. */
export const LONGEST_ROUND_MS = 240_000;
const AS_SCOUT = { purpose: 'scout' };

type State = 'idle' | 'asking' | 'pausing' | 'sampling' | 'reporting';
type Event = 'scout' | 'more' | 'enough';

/** Takes one round of samples of one site at a time, and brings them to its dispatcher. */
export class Scout extends MachineAglet<State, Event> {
  posting!: Posting;
  errand!: Errand;
  round!: Round;
  pauseMs = 0;
  endsAt = 0;

  override onCreation(posting: Posting): void {
    this.posting = posting;
  }

  define(): MachineDefinition<State, Event> {
    const on = { more: 'pausing', enough: 'reporting' } as const;
    return {
      initial: 'idle',
      states: {
        idle: { on: { scout: { action: (message) => this.setOut(message.getArg<Errand>()), to: 'asking' } } },
        asking: { entry: () => this.askRobots(), on },
        pausing: { after: { ms: () => this.pauseMs, to: 'sampling' } },
        sampling: { entry: () => this.sample(), on },
        reporting: {
          entry: () => this.posting.leader.sendOnewayMessage(new Message('report', this.round)),
          next: 'idle',
        },
      },
      // Its dispatcher gives up on a round that does not come back.
      onFailure: 'idle',
    };
  }

  private get web(): Web {
    return this.getAgletContext().getService<Web>('web');
  }

  private setOut(errand: Errand): void {
    this.errand = errand;
    this.round = { scout: this.posting.number, origin: errand.origin, samples: [] };
    this.endsAt = Date.now() + LONGEST_ROUND_MS;
  }

  private async askRobots(): Promise<'more' | 'enough'> {
    const { errand } = this;
    const start = Date.now();
    const robots = await this.web.checkRobots(errand.page, AS_SCOUT);
    if (robots.outcome !== 'answered') {
      // Without it, nothing else may be fetched.
      this.noteFailure(robots, start);
      return 'enough';
    }
    if (!robots.isAllowed) errand.page = `${errand.origin}/robots.txt`;
    this.pauseMs = Math.max(errand.settings.interval, robots.crawlDelayMs ?? 0);
    return this.nextStep();
  }

  private async sample(): Promise<'more' | 'enough'> {
    const start = Date.now();
    const answer = await this.web.get(this.errand.page, AS_SCOUT);
    if (answer.outcome === 'answered') this.round.samples.push(routeSampleOf(answer, answer.responseMs) as RouteSample);
    else this.noteFailure(answer, start);
    return this.nextStep();
  }

  private noteFailure(failure: WebFailure, start: number): void {
    const sample = routeSampleOf(failure, Date.now() - start);
    if (sample) this.round.samples.push(sample);
    else Object.assign(this.round, { obstacle: failure.reason, isOutOfScope: failure.outcome === 'out-of-scope' });
  }

  /** A site that can no longer pass is spared the rest of the round. */
  private nextStep(): 'more' | 'enough' {
    const { samples, obstacle } = this.round;
    const hasFailed = obstacle ?? excessOfLosses(qualityOf(samples, ROUND), ROUND, this.errand.settings);
    return hasFailed || samples.length >= ROUND || Date.now() + this.pauseMs > this.endsAt ? 'enough' : 'more';
  }
}
