import { Aglet, type Message } from 'aglets';

const pause = (ms: number): Promise<void> => new Promise((resolve) => setTimeout(resolve, ms));

const ANSWERS: Record<string, () => unknown> = {
  draw: () => [Math.random(), crypto.randomUUID(), crypto.getRandomValues(new Uint32Array(4)).join()],
  async wait() {
    const start = performance.now();
    const signal = AbortSignal.any([AbortSignal.timeout(30_000)]);
    await new Promise((resolve) => signal.addEventListener('abort', resolve));
    await pause(500);
    const shown = new Intl.DateTimeFormat('en-GB', { dateStyle: 'short', timeStyle: 'medium', timeZone: 'UTC' });
    return [performance.now() - start, signal.reason.name, shown.format()];
  },
  listen() {
    const controller = new AbortController();
    controller.signal.addEventListener('abort', () => JSON.parse('{'));
    controller.signal.addEventListener('abort', () => console.log('heard'));
    controller.abort();
  },
  cause: () => console.log(new Error('outer', { cause: new TypeError('inner') })),
  newer: async () => [
    { ...Object.groupBy([1, 2, 3], (n) => n % 2) },
    new Set([1]).union(new Set([2])),
    Iterator.from([1, 2, 3]).drop(1).toArray(),
    await Array.fromAsync([Promise.try(() => 4)]),
  ],
  async loops() {
    const seen: unknown[] = [];
    async function* count(failure?: string) {
      try {
        yield* [1, 2];
      } finally {
        await pause(1);
        seen.push('closed');
        // biome-ignore lint/correctness/noUnsafeFinally: the loop must hear of it
        if (failure) throw new Error(failure);
      }
    }
    for (const leaves of ['fails', 'breaks', 'ends']) {
      try {
        for await (const _ of count(leaves === 'fails' ? 'in closing' : undefined)) {
          if (leaves === 'breaks') break;
        }
        seen.push(leaves);
      } catch (error) {
        seen.push((error as Error).message);
      }
    }
    return seen;
  },
  yieldInLoop() {
    function* sum(): Generator<number, number, number[]> {
      let total = 0;
      outer: for (const a of yield 0) {
        for (const b of (yield a).slice(1)) {
          if (b > 2) continue outer;
          total += a * b;
        }
      }
      return total;
    }
    const steps = sum();
    return [steps.next(), steps.next([1, 10]), steps.next([1, 2, 3]), steps.next([1, 2])].map(({ value }) => value);
  },
  importLater: (name = 'missing') => void import(name),
  async asyncClass() {
    const AsyncFunction = Object.getPrototypeOf(async () => {}).constructor;
    return [
      await new AsyncFunction('return await 1')(),
      ANSWERS.loops instanceof AsyncFunction,
      pause instanceof AsyncFunction,
    ];
  },
  // It would end the process if the host did not try it first.
  parts: () =>
    new Intl.DateTimeFormat('my', { calendar: 'buddhist', hour: '2-digit' }).formatRangeToParts(-1e14, 1e14).length > 0,
  longText: () => new Intl.ListFormat().format(['a'.repeat(1_000_001)]),
  longLocale: () => new Intl.Collator(`en-x${'-a'.repeat(3000)}`),
  zeros: () => new Intl.NumberFormat('en', { maximumSignificantDigits: 3 }).format('1e-99999999' as never),
  lastMatch: () => /(a)/.test('a') && RegExp.$1,
};

export default class Sampler extends Aglet {
  override async handleMessage(message: Message): Promise<boolean> {
    try {
      message.sendReply(await ANSWERS[message.getKind()]?.());
    } catch (error) {
      message.sendReply(String(error));
    }
    return true;
  }
}
