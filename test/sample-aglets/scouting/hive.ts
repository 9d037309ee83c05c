import { systemClock } from '../../../contexts/common/time/clock.ts';
import { BackgroundTasks } from '../../../contexts/indexer/background-tasks.ts';
import type { ScoutedSite, ScoutedStanding } from '../../../contexts/indexer/steering/scouting/scouted-sites.ts';
import { Scouting } from '../../../contexts/indexer/steering/scouting/scouting.ts';
import { SCOUT_DEFAULTS } from '../../../contexts/indexer/steering/scouting/settings.ts';
import { type StandInWeb, TestNetwork } from '../../../contexts/tools/testing/index.ts';
import { Message } from '../../../lib/message.ts';
import type { RouteSample, ScoutSettings } from '../../../lib/services/routes.ts';
import { testFetcher } from '../../contexts/sites/crawler/support.ts';

export const answers = (count: number, ms: number): RouteSample[] => Array(count).fill({ outcome: 'answered', ms });
export const timeouts = (count: number): RouteSample[] => Array(count).fill({ outcome: 'timeout', ms: 20_000 });

/** Call it in a `describe`. It runs one dispatcher in virtual time, on the real route table. The test wakes it. */
export function useHive(dispatcher: string) {
  const endings: (() => unknown)[] = [];
  afterEach(() => Promise.all(endings.splice(0).map((end) => end())));
  return async (web: StandInWeb = () => ({}), overrides: Partial<ScoutSettings> = {}) => {
    const settings = { ...SCOUT_DEFAULTS, ...overrides };
    const stored = new Map<string, ScoutedSite>();
    const store = {
      all: () => [...stored],
      set: async (origin: string, route: ScoutedSite) => void stored.set(origin, structuredClone(route)),
      delete: async (origin: string) => void stored.delete(origin),
    };
    const [tasks, fetcher, crawled] = [new BackgroundTasks(systemClock, 1000, () => {}), testFetcher(), [] as string[]];
    const scouting = new Scouting({ settings, store, fetcher, tasks, send: async () => {} });
    scouting.onJudged((site) => {
      crawled.push(site);
      return scouting.enter(site, 'found');
    });
    const requests: { url: string; at: number }[] = [];
    const noting: StandInWeb = (url, options) => {
      requests.push({ url, at: network.now });
      return web(url, options);
    };
    const hosts = [{ name: 'home', web: noting, services: { routes: scouting.service } }];
    // Ahead of the host's clock, so that a new route is due.
    const network = await TestNetwork.start({ hosts, domain: 'trusted', now: Date.now() + 3_600_000 });
    endings.push(
      () => network.stop(),
      () => tasks.close(),
      () => fetcher.close(),
    );
    const home = network.host('home');
    const proxy = await home.create(`sample-aglets/${dispatcher}.ts`);
    const send = async (kind: string, arg?: unknown) => {
      await proxy.sendMessage(new Message(kind, arg));
      await network.settle();
    };
    const enter = async (standing: ScoutedStanding, ...origins: string[]) => {
      for (const origin of origins) await scouting.enter(`${origin}/`, standing, `${origin}/page`);
      await send('wake');
    };
    const routeOf = (origin: string) =>
      scouting.reportOn(`${origin}/`) as NonNullable<ReturnType<Scouting['reportOn']>>;
    const workers = async () => (await home.list()).filter(({ id }) => id !== String(proxy.getAgletID()));
    return { network, home, scouting, fetcher, settings, requests, crawled, send, enter, routeOf, workers };
  };
}
