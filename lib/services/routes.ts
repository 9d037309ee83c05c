/** What scouts and foragers go by. Times are in milliseconds. */
export interface ScoutSettings {
  /** Without scouts and foragers, every site is crawled at once, and at the same pace whatever happens. */
  enabled: boolean;
  /** How many sites are sampled at once. */
  count: number;
  /** The pause between two samples of a site. */
  interval: number;
  /** The threshold: the most that a site's median delay, the mean deviation from it, and its share of losses may be. */
  delay: number;
  variation: number;
  losses: number;
  /** The usual wait after a site has failed once, and the most after it has failed often. */
  retry: number;
  longestRetry: number;
  /** How many foraging groups there are. */
  groups: number;
}

/** One request. `refused` is a broken connection, or a status that says that the server is overloaded. */
export interface RouteSample {
  outcome: 'answered' | 'timeout' | 'refused';
  ms: number;
}

export interface RouteQuality {
  /** Of the answers among the samples that were judged, if there were any. */
  delayMs?: number;
  variationMs?: number;
  samples: number;
  timeouts: number;
  refusals: number;
  /** Of the whole series, unless that is short or constant. */
  hurst?: number;
}

/** The way to one web server, which the sites of an origin share. */
export interface Route {
  origin: string;
  /** The page that scouts sample. */
  page: string;
  /** Whether the operator has named one of its sites. */
  isNamed: boolean;
  /** A route is the foragers' while it is `passed` or `slowed`. Otherwise it is the scouts', and its crawl is paused. */
  verdict: 'scouting' | 'passed' | 'slowed' | 'congested';
  reason: string;
  /** The latest samples, oldest first. */
  series: RouteSample[];
  /** How many samples have been recorded since this was last set. */
  streak: number;
  quality?: RouteQuality;
  /** How often it has failed since it last did well for long. */
  failures: number;
  /** When scouts are to sample it, in milliseconds since 1970. */
  nextTry?: number;
  /** From 1. */
  group?: number;
  /** The pause that its forager puts between requests. */
  paceMs: number;
}

export type RouteChange = Partial<Omit<Route, 'origin' | 'page' | 'isNamed' | 'series'>>;

/** Samples from the crawl's own requests, by origin. The foragers' dispatcher gets them in the message `traffic`. */
export type Traffic = [origin: string, samples: RouteSample[]][];

/** How many samples a route keeps. */
export const ROUTE_SERIES_LENGTH = 64;

/**
 * The service `routes`: the stored route table. The host holds the crawl to each route's verdict, pace and group, and
 * sends `wake` to a dispatcher when a route becomes its business. A route goes when its last site is unwatched.
 */
export interface Routes {
  settings(): Promise<ScoutSettings>;

  /** Adds to the route's series. */
  record(origin: string, samples: RouteSample[]): Promise<Route | undefined>;

  change(origin: string, change: RouteChange): Promise<void>;

  /** Of the routes that have a next try, those whose try comes first. */
  nextToScout(limit: number): Promise<Route[]>;

  /** Every origin that is or was the foragers', with its group. */
  groups(): Promise<[origin: string, group: number | undefined][]>;

  /** The origins that have passed, and have not been started since they passed or got another site. */
  unstarted(): Promise<string[]>;

  /** Begins the crawl of the origin's sites that wait for it. */
  start(origin: string): Promise<void>;

  /** Returns those sites to discovery, because the origin has left the operator's scope. */
  giveBack(origin: string): Promise<void>;
}

/** A WebAnswer or a WebFailure as a sample, unless no request was sent. */
export function routeSampleOf(request: { outcome: string; status?: number }, ms: number): RouteSample | undefined {
  const { outcome, status = 0 } = request;
  const rounded = Math.round(ms * 10) / 10;
  if (outcome === 'timeout') return { outcome, ms: rounded };
  if (outcome === 'network' || [429, 502, 503, 504].includes(status)) return { outcome: 'refused', ms: rounded };
  return outcome === 'answered' ? { outcome, ms: rounded } : undefined;
}
