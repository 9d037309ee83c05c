import { parseAtpAddress } from '../../atp/addresses/address.ts';
import { AtpError } from '../../atp/error.ts';
import { AtpStatus, statusPhrase } from '../../atp/frames/status.ts';
import { DEFAULT_ATP_LIMITS } from '../../atp/limits.ts';
import type { AtpRequest, AtpResponse, Link, Transport } from '../../atp/transport.ts';
import { type Life, type Machine, nick } from './machine.ts';
import type { World } from './world.ts';

export type Mishap = 'dropped' | 'duplicated' | 'delayed' | 'proxy error' | 'cut';

/** What a line carries, as the trace and the checks read it. */
export type Fields = Record<string, unknown>;

export interface Exchange {
  from: Machine;
  to: Machine;
  method: string;
  fields: Fields;
  answer: Fields;
}

/** A connection between two lives. Each end learns of its closing by itself, or never. */
interface Line {
  ends: [End, End];
}

interface End {
  life: Life;
  link: Link;
  isClosed: boolean;
  heardAt: number;
  waiting: Set<(error: Error) => void>;
}

const PROXY_ERRORS = [AtpStatus.BAD_GATEWAY, AtpStatus.NOT_AUTHENTICATED, AtpStatus.BAD_REQUEST];

export function fieldsOf({ body }: { body: Uint8Array }): Fields {
  return JSON.parse(Buffer.from(body).toString().split('\n', 1)[0] as string);
}

/** Carries requests and replies as steps of the simulation. It is harsher than TCP: it also reorders and repeats. */
export class Network {
  readonly machines: Machine[] = [];
  /** Directions, as "A>B", in which nothing passes; and those in which only dialling fails, as behind NAT. */
  readonly blocked = new Set<string>();
  readonly undiallable = new Set<string>();
  mishap: (method: string) => Mishap | undefined = () => undefined;
  /** Told of every answer as it is given, whether or not it arrives. */
  readonly onAnswer: ((exchange: Exchange) => void)[] = [];
  /** Told of every request and answer as it leaves its server. */
  onSend: (body: string, what: string) => void = () => {};
  onLink: (link: Link, life: Life) => void = () => {};
  readonly #world: World;

  constructor(world: World) {
    this.#world = world;
  }

  transportFor(life: Life): Transport {
    const dialled = new Map<string, End>();
    const attempts = new Map<string, Promise<Link>>();
    return {
      connect: async (url) => {
        const { server } = parseAtpAddress(url);
        const end = dialled.get(server);
        if (end?.isClosed === false && this.#world.clock.now() - end.heardAt < DEFAULT_ATP_LIMITS.reuseMs)
          return end.link;
        const attempt =
          attempts.get(server) ??
          this.#dial(life, server)
            .then(async (fresh) => {
              await pin(life, server, fresh.link);
              dialled.set(server, fresh);
              return fresh.link;
            })
            .finally(() => attempts.delete(server));
        attempts.set(server, attempt);
        return attempt;
      },
    };
  }

  #dial(life: Life, server: string): Promise<End> {
    const near = life.machine;
    const far = this.machines.find((machine) => machine.server === server);
    const ways = [`${near.name}>${far?.name}`, `${far?.name}>${near.name}`];
    const isSilent = ways.some((way) => this.blocked.has(way));
    return new Promise((resolve, reject) => {
      if (life.isOver) return;
      life.clock.after(isSilent ? DEFAULT_ATP_LIMITS.handshakeMs : this.#latency(), () => {
        if (far?.life && !isSilent && !this.undiallable.has(ways[0] as string)) resolve(this.#open(life, far.life));
        else reject(new AtpError('unreachable', `Nothing answers at ${server}.`));
      });
    });
  }

  #open(dialler: Life, listener: Life): End {
    const { clock } = this.#world;
    const endAt = (life: Life, other: Life, index: 0 | 1): End => ({
      life,
      isClosed: false,
      heardAt: clock.now(),
      waiting: new Set(),
      link: {
        peer: other.machine.peer,
        request: (request, options) => this.#request(line.ends[index], line.ends[1 - index] as End, request, options),
      },
    });
    const line: Line = { ends: [endAt(dialler, listener, 0), endAt(listener, dialler, 1)] };
    const [one, other] = line.ends;
    for (const { link, life } of line.ends) this.onLink(link, life);
    // A killed process resets its connections. A machine that loses power does not.
    const reset = (end: End) => (): void => void (this.mishap('reset') || this.#closeSoon(end));
    dialler.onEnd.push(reset(other));
    listener.onEnd.push(reset(one));
    return one;
  }

  #request(near: End, far: End, request: AtpRequest, options?: { timeoutMs?: number }): Promise<AtpResponse> {
    return new Promise((resolve, reject) => {
      if (near.life.isOver) return;
      if (near.isClosed) return reject(closed());
      const { method } = request;
      const [from, to] = [near.life.machine, far.life.machine];
      const fields = fieldsOf(request);
      const label = describe(method, fields);
      this.onSend(Buffer.from(request.body).toString(), `${from.name}'s ${label}`);
      const timeout = (): void => fail(new AtpError('timeout', `${to.server} did not answer ${method}.`));
      const cancel = near.life.clock.after(options?.timeoutMs ?? DEFAULT_ATP_LIMITS.requestMs, timeout);
      const fail = (error: Error): void => {
        near.waiting.delete(fail);
        cancel();
        reject(error);
      };
      const hear = (response: AtpResponse): void => {
        if (near.life.isOver || !near.waiting.delete(fail)) return;
        near.heardAt = this.#world.clock.now();
        cancel();
        resolve(response);
      };
      near.waiting.add(fail);

      const proxyError = (): void =>
        hear({ status: this.#world.dice.pick(PROXY_ERRORS), body: Buffer.from('<h1>502 Bad Gateway</h1>') });
      this.#carry(near, far, method, label, proxyError, async () => {
        // A proxy may pass a request on to the server that has come up since.
        const receiver = to.life;
        if (!receiver) return;
        const isSameLife = receiver === far.life;
        if (!isSameLife) this.#closeSoon(near);
        const link = isSameLife ? far.link : { peer: from.peer, request: () => Promise.reject(closed()) };
        const response = await receiver.handler(request, link);
        if (receiver.isOver) return;
        this.onSend(Buffer.from(response.body).toString(), `${to.name}'s answer to ${label}`);
        const answer = fieldsOf(response);
        for (const listener of this.onAnswer) listener({ from, to, method, fields, answer });
        const reply = `${label}: ${describeAnswer(response.status, answer)}`;
        if (isSameLife) this.#carry(far, near, method, reply, proxyError, () => hear(response));
      });
    });
  }

  #carry(near: End, far: End, method: string, label: string, proxyError: () => void, arrive: () => unknown): void {
    const world = this.#world;
    const way = `${near.life.machine.name}>${far.life.machine.name}`;
    const mishap = this.blocked.has(way) ? 'partitioned' : this.mishap(method);
    if (mishap) {
      world.count(`network: ${mishap}`);
      world.note(way, `(${mishap}) ${label}`);
    }
    const arriveAfter = (ms: number): unknown =>
      world.clock.after(ms, () => {
        world.note(way, label);
        arrive();
      });
    const late = (): number => world.dice.duration(50, 90_000);
    if (!mishap || mishap === 'duplicated') arriveAfter(this.#latency());
    if (mishap === 'delayed' || mishap === 'duplicated') arriveAfter(late());
    if (mishap === 'proxy error') world.clock.after(this.#latency(), proxyError);
    if (mishap === 'cut') for (const end of [near, far]) this.#closeSoon(end);
    // What the sender has given up on may still be on its way.
    if ((mishap === 'proxy error' || mishap === 'cut') && world.dice.chance(0.5)) arriveAfter(late());
  }

  #closeSoon(end: End): void {
    this.#world.clock.after(this.#latency(), () => {
      end.isClosed = true;
      if (!end.life.isOver) for (const fail of end.waiting) fail(closed());
    });
  }

  #latency(): number {
    return this.#world.dice.between(1, 12);
  }
}

async function pin({ store }: Life, server: string, { peer }: Link): Promise<void> {
  if (store.trust.pinnedKey(server)) return;
  await store
    .commit(() => store.trust.pin(server, peer.owner))
    .catch((error) => {
      throw new AtpError('pin-failed', error.message);
    });
}

function closed(): AtpError {
  return new AtpError('closed', 'The connection ended.');
}

function describe(method: string, fields: Fields): string {
  const { op, kind } = (fields.request ?? {}) as Fields;
  const numbers = ['seq', 'floor', 'hop'].flatMap((key) => (key in fields ? `${key} ${fields[key]}` : []));
  return [
    method,
    kind ?? op ?? (fields.port as Fields | undefined)?.name ?? fields.port,
    fields.id && nick(String(fields.id)),
    ...numbers,
  ]
    .filter(Boolean)
    .join(' ');
}

function describeAnswer(status: number, { verdict, reason, error }: Fields): string {
  const detail = reason ?? (error as Fields | undefined)?.message;
  return `${verdict ?? statusPhrase(status)}${detail ? ` (${detail})` : ''}`;
}
