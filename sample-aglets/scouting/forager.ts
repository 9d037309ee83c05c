import {
  Aglet,
  type Message,
  ROUTE_SERIES_LENGTH,
  type Route,
  type RouteChange,
  type RouteSample,
  type Routes,
  type ScoutSettings,
  type Traffic,
} from 'aglets';
import type { Posting } from './crew.ts';
import { congested, delaysIn, excessOf, isLost, LATEST, median, PASSED, qualityOf, slowed, WINDOW } from './quality.ts';

/** A site has slowed down when it takes this many times its usual delay, and this share of the limit. */
const SLOWDOWN = { factor: 3, share: 0.25 };

/** Looks after the crawls of one group's sites: starts them, paces them, and hands a congested one to the scouts. */
export class Forager extends Aglet {
  group = 0;

  override onCreation({ number }: Posting): void {
    this.group = number;
  }

  override async handleMessage(message: Message): Promise<boolean> {
    const routes = this.getAgletContext().getService<Routes>('routes');
    const { group } = this;
    if (message.sameKind('adopt')) {
      const adopt = (origin: string): Promise<void> =>
        routes.change(origin, { group }).then(() => routes.start(origin));
      await Promise.all(message.getArg<string[]>().map(adopt));
    } else if (message.sameKind('traffic')) {
      const settings = await routes.settings();
      const heed = async ([origin, samples]: Traffic[number]): Promise<void> => {
        const route = await routes.record(origin, samples);
        if (route && route.nextTry === undefined) await routes.change(origin, review(route, settings));
      };
      await Promise.all(message.getArg<Traffic>().map(heed));
    } else return false;
    return true;
  }
}

/** What its latest traffic means for a route. What came before it last passed is not held against it. */
function review(route: Route, settings: ScoutSettings): RouteChange {
  const { series, streak } = route;
  const quality = qualityOf(series, Math.min(streak, WINDOW));
  const { fault, strain } = excessOf(route, quality, WINDOW, settings);
  if (fault) return congested(route, quality, fault, settings);
  const latest = series.slice(-Math.min(streak, LATEST));
  const nowMs = median(latest.map(({ ms }) => ms));
  const reason = strain ?? slowdownOf(latest, nowMs, median(delaysIn(series)), settings);
  if (reason) return { quality, ...slowed(reason, nowMs, settings) };
  if (route.verdict === 'slowed' && streak < LATEST) return { quality };
  return { quality, ...PASSED, failures: streak >= ROUTE_SERIES_LENGTH ? 0 : route.failures };
}

function slowdownOf(
  latest: RouteSample[],
  nowMs: number,
  usualMs: number,
  { delay }: ScoutSettings,
): string | undefined {
  if (latest.some(isLost)) return 'a request has just failed or timed out';
  if (nowMs > Math.max(usualMs * SLOWDOWN.factor, delay * SLOWDOWN.share))
    return `its delay has risen from ${Math.round(usualMs)} to ${Math.round(nowMs)} ms`;
  return undefined;
}
