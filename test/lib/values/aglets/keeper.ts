import { Aglet, AgletID, type AgletProxy, type FutureReply, Message, SecurityException } from 'aglets';

export class OutOfStock extends Error {
  shop = 'north';
}
export class Scorecard extends Map<string, number> {
  unit = 'kg';
  override set(name: string, amount: number): this {
    return super.set(name, (this.get(name) ?? 0) + amount);
  }
  total(): number {
    return [...this.values()].reduce((sum, amount) => sum + amount, 0);
  }
}
export class Link extends URL {
  title = 'home';
}
export class Deadline extends Date {
  label = 'close';
}
export class Bid extends Message {
  amount: number;
  constructor(amount: number) {
    super('bid');
    this.amount = amount;
  }
}
export class Safe {
  #code = 7;
  open = (): number => this.#code;
}
class Unexported extends Error {
  retry = (): void => {};
  attempts = 3;
}

const UNFIT: Record<string, () => unknown> = {
  getter: () => ({
    get now() {
      return 1;
    },
  }),
  safe: () => new Safe(),
  proxy: () => new Proxy({}, {}),
  format: () => new Intl.NumberFormat('de'),
  controller: () => new AbortController(),
  iterator: () => 'aa'.matchAll(/a/g),
  weak: () => new WeakSet(),
  error: () => new Unexported(),
};

/** Shared by all keepers in a realm. */
const shelf: { proxy?: AgletProxy } = {};

/** Each kind of message calls the method of that name, and is answered with its result. */
export default class Keeper extends Aglet {
  accessor level = 1;
  things: Record<string, unknown> = {};
  friends = new Map<AgletProxy, AgletID>();
  #visits = 0;
  #seen: string[] = [];
  #untouched = new Map([['a', 1]]);
  #pending?: FutureReply;
  #timer?: ReturnType<typeof setTimeout>;

  override async handleMessage(message: Message): Promise<boolean> {
    message.sendReply(await Reflect.get(this, message.getKind()).call(this, message.getArg(), message));
    return true;
  }

  pack(): void {
    this.level = 2;
    const tally = new Scorecard([['a', 2]]);
    const all = new AggregateError([new OutOfStock('none', { cause: tally })], 'all');
    const match = 'ab'.match(/(?<first>a)/);
    const aborted = new DOMException('stop', 'AbortError');
    this.things = Object.freeze({ tally, all, match, aborted, link: new Link('http://h/'), due: new Deadline(5) });
  }

  unpack(): unknown[] {
    const { tally, all, match, aborted, link, due } = this.things as Record<string, never>;
    const [inner] = (all as AggregateError).errors;
    return [
      [this.level, Object.isFrozen(this.things)],
      [(tally as Scorecard).total(), (tally as Scorecard).unit],
      [inner instanceof OutOfStock, inner.message, inner.shop, inner.cause === tally],
      [(match as RegExpMatchArray).groups?.first, (match as RegExpMatchArray).index],
      [(aborted as unknown) instanceof DOMException, (aborted as DOMException).name],
      [(link as unknown) instanceof Link, (link as Link).host, (link as Link).title],
      [(due as unknown) instanceof Deadline, (due as Deadline).getTime(), (due as Deadline).label],
    ];
  }

  relink(): string[] {
    const [first, second] = [new URL('http://h/?a=1'), new Link('http://h/')];
    const [params, one, other, later] = structuredClone([
      first.searchParams,
      first,
      second,
      second.searchParams,
    ] as const);
    params.set('a', '2');
    later.set('b', '3');
    return [one.href, other.href];
  }

  refusals(): string[] {
    return Object.entries(UNFIT).map(([name, make]) => {
      try {
        return `${name} became ${structuredClone({ [name]: make() })}`;
      } catch (error) {
        return (error as Error).message;
      }
    });
  }

  fail(how: string): never {
    if (how === 'unexported') throw new Unexported('lost');
    throw new OutOfStock('none', { cause: new SecurityException('closed') });
  }

  bid(_arg: unknown, message: Message): unknown[] {
    return [message instanceof Bid, (message as Bid).amount];
  }

  async deal(other: AgletProxy): Promise<unknown[]> {
    const thrown = await other.sendMessage('fail').catch((error) => error.getException());
    const hasSource = thrown.stack.includes('keeper.ts:');
    const failure = [thrown instanceof OutOfStock, thrown.shop, thrown.cause instanceof SecurityException, hasSource];
    return [await other.sendMessage(new Bid(5)), failure];
  }

  tally(): Scorecard {
    return new Scorecard([['a', 2]]);
  }

  me(): AgletProxy {
    return this.getProxy();
  }

  async befriend(): Promise<AgletProxy> {
    const friend = await this.getAgletContext().createAglet(null, null);
    this.friends.set(friend, friend.getAgletID());
    return friend;
  }

  /** The ways of getting a friend's proxy or ID that give another object. */
  async strangers(friend: AgletProxy): Promise<string[]> {
    const context = this.getAgletContext();
    const id = this.friends.get(friend) as AgletID;
    const ways = {
      reply: (await friend.sendMessage('me')) === friend,
      copy: structuredClone([friend])[0] === friend && structuredClone(id) === id,
      dispatch: (await friend.dispatch(context.getHostingURL())) === friend,
      byId: context.getAgletProxy(id) === friend,
      byAddress: context.getAgletProxy('atp://elsewhere/', String(id)) === friend,
      list: context.getAgletProxies().includes(friend) && context.getAgletProxies().includes(this.getProxy()),
      info: (await friend.getAgletInfo()).getAgletID() === id,
      text: new AgletID(String(id).toUpperCase()) === id,
      clone: await friend.clone().then(async (copy) => (await copy.sendMessage('me')) === copy),
    };
    return Object.keys(ways).filter((way) => !Reflect.get(ways, way));
  }

  shelve(proxy: AgletProxy): void {
    shelf.proxy = proxy;
  }

  askShelved(): Promise<unknown> | undefined {
    return shelf.proxy?.sendMessage('where');
  }

  where(): string {
    return this.getAgletContext().getHostingURL();
  }

  addressOf(proxy: AgletProxy): string {
    return proxy.getAddress();
  }

  changePrivately(): unknown[] {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => {}, 1000);
    this.#pending = this.getProxy().sendFutureMessage('where');
    return [++this.#visits, this.#seen.push('x'), this.#untouched.size, this.#pending.isAvailable()];
  }
}
