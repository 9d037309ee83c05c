import { inspect } from 'node:util';
import type { DomainName } from '../../runtime/domains/domain.ts';
import { defaultSeed } from './seed.ts';
import type { StandInWeb } from './stand-in-web.ts';

export interface NetworkOptions {
  /** How many hosts, named `host1`, `host2`, …; or their names, or their settings. Default: 2. */
  hosts?: number | (string | HostOptions)[];
  /** Default: the sandbox, as on a real server. `trusted` starts sooner, and works with a debugger. */
  domain?: DomainName;
  /** With false, no host trusts another until `host.trust(other)`. */
  trust?: boolean;
  /** What the virtual clock shows at first. Default: the real time. */
  now?: number | Date;
  /** Decides how turns interleave, and all random values. Default: `AGLETS_SEED`, or a new one, which is printed. */
  seed?: number;
}

/** An entry of the option `hosts`. */
export interface HostOptions {
  /** Its address is `atp://NAME:4434/`. */
  name: string;
  properties?: Record<string, unknown>;
  /** Web sites that it offers to aglets. */
  sites?: { url: string; source: string }[];
  /** What `getService` gives to its own aglets: by name, objects of async functions. */
  services?: Record<string, object>;
  /** Plays the sites that its own aglets reach through the service `web`. */
  web?: StandInWeb;
}

interface Settings extends Required<NetworkOptions> {
  hosts: HostOptions[];
  now: number;
}

const HOST_NAME = /^[a-z][a-z\d-]*$/;
const NETWORK_OPTIONS: (keyof NetworkOptions)[] = ['hosts', 'domain', 'trust', 'now', 'seed'];
const HOST_OPTIONS: (keyof HostOptions)[] = ['name', 'properties', 'sites', 'services', 'web'];

/** Test runners seldom check types, and a misspelt option would have a test pass on another network. @internal */
export function settingsOf(options: NetworkOptions): Settings {
  checkNames(options, NETWORK_OPTIONS, 'A network');
  const { hosts = 2, domain = 'sandbox', trust = true, now = Date.now() } = options;
  if (domain !== 'sandbox' && domain !== 'trusted') throw mistake('domain', "'sandbox' or 'trusted'", domain);
  if (typeof trust !== 'boolean') throw mistake('trust', 'true or false', trust);
  const time = now instanceof Date ? now.getTime() : now;
  if (!Number.isFinite(time)) throw mistake('now', 'a valid Date, or milliseconds since 1970', now);
  const { seed = defaultSeed() } = options;
  if (!Number.isSafeInteger(seed) || seed < 0) throw mistake('seed', 'a whole number from 0', seed);
  return { hosts: hostsOf(hosts), domain, trust, now: time, seed };
}

/** @internal */
export function urlOfHost(name: string): string {
  return `atp://${name}:4434/`;
}

function hostsOf(given: Required<NetworkOptions>['hosts']): HostOptions[] {
  const isCount = typeof given === 'number' && Number.isInteger(given);
  const listed = isCount ? Array.from({ length: given }, (_, index) => `host${index + 1}`) : given;
  if (!Array.isArray(listed)) throw mistake('hosts', 'a whole number or a list', given);
  if (listed.length === 0) throw new RangeError('A network needs at least one host.');

  const hosts = listed.map((host) => (typeof host === 'string' ? { name: host } : host));
  for (const [index, host] of hosts.entries()) {
    checkNames(host, HOST_OPTIONS, 'A host');
    const { name } = host;
    if (typeof name !== 'string' || !HOST_NAME.test(name)) {
      throw new RangeError(
        `${inspect(name)} cannot name a host. Use small letters, digits and "-", and a letter first.`,
      );
    }
    if (hosts.findIndex((each) => each.name === name) < index) throw new RangeError(`Two hosts are named "${name}".`);
  }
  return hosts;
}

function checkNames(options: object, known: string[], owner: string): void {
  if (typeof options !== 'object' || options === null) {
    throw new TypeError(`${owner}'s options must be an object, not ${inspect(options)}.`);
  }
  const unknown = Object.keys(options).find((name) => !known.includes(name));
  if (unknown !== undefined) throw new TypeError(`${owner} has no option "${unknown}". It has: ${known.join(', ')}.`);
}

function mistake(option: string, expected: string, given: unknown): TypeError {
  return new TypeError(`The option "${option}" must be ${expected}, not ${inspect(given)}.`);
}
