import { Aglet, type Message, type Route, type RouteChange, type Routes, type ScoutSettings } from 'aglets';
import { Crew } from './scouting/crew.ts';
import { congested, excessOf, PASSED, qualityOf, slowed } from './scouting/quality.ts';
import { type Errand, LONGEST_ROUND_MS, type Round, Scout } from './scouting/scout.ts';

export { Crew, Scout };

/** A scout that is not back by then is replaced. */
const PATIENCE_MS = LONGEST_ROUND_MS + 360_000;
const AFTER_FAILURE_MS = 30_000;

/** Sends a bounded number of scouts to the routes whose try is due, and enters their verdicts in the route table. */
export default class ScoutDispatcher extends Aglet {
  crew = new Crew();
  /** By the number of the scout. */
  outstanding = new Map<number, { origin: string; deadline: number }>();

  /** A round that a restart has cut in two says little, and its report may be lost. The host's `wake` begins it again. */
  override async onActivation(): Promise<void> {
    await Promise.all([...this.outstanding.keys()].map((scout) => this.crew.dismiss(scout)));
    this.outstanding.clear();
  }

  override async handleMessage(message: Message): Promise<boolean> {
    if (!message.sameKind('wake') && !message.sameKind('report')) return false;
    // It stands only if this turn fails.
    this.getAgletContext().setAlarm('wake', AFTER_FAILURE_MS);
    const settings = await this.routes.settings();
    if (message.sameKind('report')) await this.enter(message.getArg<Round>(), settings);
    await this.recallOverdue(settings);
    await this.sendOut(settings);
    return true;
  }

  private get routes(): Routes {
    return this.getAgletContext().getService<Routes>('routes');
  }

  private async enter(round: Round, settings: ScoutSettings): Promise<void> {
    if (this.outstanding.get(round.scout)?.origin !== round.origin) return;
    this.outstanding.delete(round.scout);
    const route = await this.routes.record(round.origin, round.samples);
    // The operator may have named it meanwhile, or unwatched it.
    if (route?.nextTry !== undefined) await this.routes.change(route.origin, judge(route, round, settings));
    if (round.isOutOfScope) await this.routes.giveBack(round.origin);
  }

  private async recallOverdue(settings: ScoutSettings): Promise<void> {
    for (const [scout, { origin, deadline }] of this.outstanding) {
      if (deadline > Date.now()) continue;
      await this.crew.dismiss(scout);
      await this.enter({ scout, origin, samples: [], obstacle: 'its scout did not come back' }, settings);
    }
  }

  private async sendOut(settings: ScoutSettings): Promise<void> {
    const { outstanding } = this;
    const visited = new Set([...outstanding.values()].map(({ origin }) => origin));
    const line = await this.routes.nextToScout(settings.count + outstanding.size);
    let wakeAt = Number.POSITIVE_INFINITY;
    for (const { origin, page, nextTry = 0 } of line.filter(({ origin }) => !visited.has(origin))) {
      if (outstanding.size >= settings.count) break;
      if (nextTry > Date.now()) {
        wakeAt = nextTry;
        break;
      }
      let scout = 1;
      while (outstanding.has(scout)) scout++;
      await this.crew.send(this, Scout, scout, 'scout', { origin, page, settings } satisfies Errand);
      outstanding.set(scout, { origin, deadline: Date.now() + PATIENCE_MS });
    }
    wakeAt = Math.min(wakeAt, ...[...outstanding.values()].map(({ deadline }) => deadline));
    if (Number.isFinite(wakeAt)) this.getAgletContext().setAlarm('wake', Math.max(wakeAt - Date.now(), 0));
    else this.getAgletContext().cancelAlarm('wake');
  }
}

function judge(route: Route, { samples, obstacle }: Round, settings: ScoutSettings): RouteChange {
  const quality = qualityOf(route.series, samples.length);
  const { fault = obstacle, strain } = excessOf(route, quality, samples.length, settings);
  if (fault) return congested(route, quality, fault, settings);
  const verdict = strain ? slowed(strain, quality.delayMs ?? 0, settings) : PASSED;
  return { ...verdict, quality, nextTry: undefined, streak: 0 };
}
