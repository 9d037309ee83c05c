import { Aglet, type Message, type WasmInstance, type WasmModule } from 'aglets';

/** A module with 64 pages of memory, which the main file provides. */
declare const memoryModule: WasmModule;

export type Hoard = keyof typeof HOARDS;

interface Lot {
  id: number;
  name: string;
  price: number;
  isSold: boolean;
}

/** Random bytes would be stored as they are, and so flatter a change in deflated memory. */
const FOUR_BITS = 0x0f0f0f0f;

/** The same seed gives the same. */
function noise(length: number, seed: number, mask = -1): Uint8Array {
  const words = new Int32Array(length / 4);
  for (let index = 0, word = Math.imul(seed + 1, 0x9e3779b1); index < words.length; index++) {
    word ^= word << 13;
    word ^= word >>> 17;
    word ^= word << 5;
    words[index] = word & mask;
  }
  return new Uint8Array(words.buffer);
}

const lot = (id: number): Lot => ({ id, name: `lot ${id}`, price: id * 1.5, isSold: false });
const lots = (size: number, first = 0): Lot[] => Array.from({ length: size / 64 }, (_, index) => lot(first + index));
const keyed = (list: Lot[]) => list.map((each): [number, Lot] => [each.id, each]);
const words = (size: number, seed: number): string =>
  Array.from(new Uint32Array(noise(size >> 1, seed).buffer), (word) => word.toString(36)).join(' ');
const newLots = (round: number): Lot[] => lots(1024, 1e6 + 16 * round);

/** Each makes a state whose text has about that size, and gives a way to change about 1 kB of it. */
const HOARDS = {
  'records, inserted at the front': kind(lots, (list, round) => list.splice(3, 1, ...newLots(round))),
  'records, changed all over': kind(lots, (list, round) => {
    for (let count = 0; count < 100; count++) list[(round + count * 7919) % list.length].price = round + 0.123_456;
  }),
  'records in a Map': kind(
    (size) => new Map(keyed(lots(size * 0.9))),
    (map, round) => {
      for (const [id, each] of keyed(newLots(round))) map.set(id, each).delete(id - 1e6);
    },
  ),
  'records in a list and a Map': kind(
    (size) => {
      const list = lots(size * 0.6);
      return { list, byId: new Map(keyed(list).reverse()) };
    },
    ({ list, byId }, round) => {
      for (const each of newLots(round)) byId.set(each.id, each);
      list.unshift(...[...byId.values()].slice(-16));
    },
  ),
  'a string': kind(
    (size) => ({ text: words(size, 0) }),
    (held, round) => (held.text = held.text.slice(0, 5000) + words(1024, round) + held.text.slice(5100)),
  ),
  'a typed array': kind(
    (size) => noise(size * 0.75, 0),
    (bytes, round) => bytes.set(noise(1024, round), round * 4000),
  ),
  'WebAssembly memory': kind(
    (size) => {
      const instance: WasmInstance = memoryModule.instantiate();
      instance.write(0, noise(size, 0, FOUR_BITS));
      return instance;
    },
    (instance, round) => instance.write(round * 4000, noise(1024, round, FOUR_BITS)),
  ),
};

function kind<Held>(make: (size: number) => Held, change: (held: Held, round: number) => unknown) {
  return { make, change: change as (held: unknown, round: number) => unknown };
}

/** Has a large state of some kind, between two small fields that change with it. */
export default class Hoarder extends Aglet {
  round = 0;
  hoard!: Hoard;
  held: unknown;
  log = '';

  override onCreation([hoard, size]: [Hoard, number]): void {
    this.hoard = hoard;
    this.held = HOARDS[hoard].make(size);
  }

  override handleMessage(message: Message): boolean {
    if (message.sameKind('change')) {
      HOARDS[this.hoard].change(this.held, ++this.round);
      this.log = `round ${this.round}`;
    } else if (message.sameKind('drop')) this.held = null;
    message.sendReply(this.round);
    return true;
  }
}
