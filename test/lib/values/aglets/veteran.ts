import { Aglet, Message } from 'aglets';

// Swallows the mark that the bundler sets, so that this runs as code that 0.1.0 compiled.
Object.defineProperty(Object.prototype, 'keepsValuesWhole', { set() {} });

class Unexported extends Error {
  retry = (): void => {};
}
class Day extends Date {}
class Bytes extends Uint8Array {}
class Ping extends Message {}
export class Purse {
  coins = 2;
  #secret = 1;
  peek(): number {
    return this.#secret;
  }
}

export default class Veteran extends Aglet {
  things: unknown[] = [];

  constructor() {
    super();
    Object.defineProperty(this, 'helper', { value: () => {} });
  }

  override async handleMessage(message: Message): Promise<boolean> {
    if (message.sameKind('pack')) {
      const getter = {
        get one() {
          return 1;
        },
      };
      const list = Object.assign([1], { last: () => 1 });
      this.things = [
        new Unexported('lost'),
        new Day(5),
        new Bytes([7]),
        new Purse(),
        getter,
        new Proxy({ a: 1 }, {}),
        list,
      ];
      const other = await this.getAgletContext().createAglet(null, null);
      await other.sendMessage(new Ping('ping'));
    }
    message.sendReply(this.things.map((thing) => (thing instanceof Error ? thing.message : JSON.stringify(thing))));
    return true;
  }
}
