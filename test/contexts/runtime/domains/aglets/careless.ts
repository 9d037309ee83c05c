import { Aglet, type AgletProxy, type Message, SecurityException } from 'aglets';

// Each error's message names its case. A test finds the line that it should point to by that name.

const pause = (ms = 5) => new Promise((resolve) => setTimeout(resolve, ms));
const ignore = () => {};

async function fail(error: Error) {
  await pause();
  throw error;
}

async function* failing() {
  await pause();
  yield Promise.reject(new Error('generator'));
}

async function* count() {
  for (const step of await Promise.resolve([1, 2, 3])) yield step;
}

class Subclass extends Promise<void> {}

let shared = ignore;

export default class Careless extends Aglet {
  async twoArguments(_first: number, _second: number) {}

  async #hidden() {
    await pause();
    throw new Error('private method');
  }

  onCloned() {
    throw new SecurityException('too late to refuse');
  }

  onDisposing() {
    void (async () => {
      for (let n = 0; n < 20; n++) await n;
      throw new Error('last words');
    })();
  }

  async handleMessage(message: Message) {
    const other = message.getArg<AgletProxy>();
    const cases: Record<string, () => unknown> = {
      function: () => void fail(new Error('function')),
      'private method': () => void this.#hidden(),
      generator: () => void failing().next(),
      forEach: () =>
        [1].forEach(async () => {
          throw new Error('forEach');
        }),
      'in then': () => void pause().then(() => Promise.reject(new Error('in then'))),
      finally: () => void fail(new Error('finally')).finally(ignore),
      reject: () => void Promise.reject(new Error('reject')),
      resolve: () => void Promise.resolve(fail(new Error('resolve'))),
      all: () => void Promise.all([pause(), fail(new Error('all'))]),
      race: () => void Promise.race([fail(new Error('race'))]),
      subclass: () => void Subclass.resolve().then(() => fail(new Error('subclass'))),
      timer: () => void setTimeout(() => fail(new Error('timer'))),
      microtask: () => queueMicrotask(() => fail(new Error('microtask'))),
      branches: () => {
        const trunk = fail(new Error('branches'));
        void trunk.then(ignore);
        void trunk.then(ignore);
      },
      object: () => void Promise.reject({ code: 7 }),
      text: () => void new Promise((_, reject) => setTimeout(() => reject('too slow'))),
      'thrown text': () =>
        void pause().then(() => {
          if (!message) return;
          throw `no ${message.getKind()}`;
        }),
      any: () => void Promise.any([fail(new Error('any'))]),
      abort: () => {
        const controller = new AbortController();
        controller.signal.addEventListener('abort', () => fail(new Error('abort')));
        controller.abort();
      },
      message: () => void other.sendMessage('throw'),
      future: () => void other.sendFutureMessage('throw'),
      throw: () => fail(new Error('thrown')),
      'then leave': async () => {
        void Promise.reject(new Error('then leave'));
        await this.deactivate();
      },
      'ask and leave': async () => {
        void other.sendMessage('throw');
        await this.deactivate();
      },
      'then stay': async () => {
        void Promise.reject(new Error('then stay'));
        await pause(1e7);
      },
      wait: () => {
        void new Promise<void>((resolve) => (shared = resolve)).then(() => {
          throw new Error('woken');
        });
      },
      wake: () => shared(),
      careful: async () => {
        const [soon, later] = [Promise.reject(new Error('soon')), fail(new Error('later'))];
        const future = other.sendFutureMessage('throw');
        await Promise.resolve();
        soon.catch(ignore);
        await pause(50);
        await later.catch(ignore);
        await Promise.allSettled([fail(new Error('one')), fail(new Error('two'))]);
        await Promise.all([fail(new Error('one')), fail(new Error('two'))]).catch(ignore);
        setTimeout(() => future.getReply().catch(ignore), 30_000);
        const last = Promise.reject(new Error('last'));
        void (async () => {
          for (let n = 0; n < 20; n++) await n;
          last.catch(ignore);
        })();
      },
      flood: () => {
        for (let n = 0; n < 20; n++) console.log(n);
        for (let n = 0; n < 1000; n++) void Promise.reject(new Error('flood'));
      },
      reflect: () => [
        [this.twoArguments.name, this.twoArguments.length, this.twoArguments.constructor.name],
        [async (n: number) => n, failing, pause, () => async () => {}].map((f) => Object.prototype.toString.call(f)),
        [this.twoArguments(1, 2), this.snapshot(), new Function('return (async () => {})()')()].map(
          (promise) => promise instanceof Promise && promise.constructor === Promise,
        ),
        Subclass.resolve().then(ignore) instanceof Subclass,
      ],
      iterate: async () => {
        const steps: number[] = [];
        for await (const step of count()) steps.push(step);
        return steps;
      },
    };
    message.sendReply((await cases[message.getKind()]?.()) ?? null);
    return true;
  }
}
