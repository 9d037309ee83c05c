import { registerBuiltInClass } from './class-registry.ts';
import { IllegalArgumentException } from './exceptions.ts';
import { WeakValues } from './weak-values.ts';

export const AGLET_ID_PATTERN = /^[0-9a-f]{16}$/;

const ids = new WeakValues<AgletID>();

/**
 * An aglet's identity, kept for life on every host: 16 hex digits. A clone gets its own.
 * The same digits always give the same object, so `===`, `Map` and `Set` work.
 */
export class AgletID {
  private readonly hex: string;

  constructor(id: string | Uint8Array) {
    this.hex =
      typeof id === 'string' ? id.toLowerCase() : Array.from(id, (byte) => byte.toString(16).padStart(2, '0')).join('');
    if (!AGLET_ID_PATTERN.test(this.hex)) {
      throw new IllegalArgumentException(`An aglet's ID is 16 hex digits, not "${this.hex}".`);
    }
    if (new.target !== AgletID) return;
    const known = ids.get(this.hex);
    // biome-ignore lint/correctness/noConstructorReturn: `new AgletID(text)` is IBM's way to make an ID from its text
    if (known) return known;
    Object.freeze(this);
    ids.set(this.hex, this);
  }

  equals(other: unknown): boolean {
    return other instanceof AgletID && other.hex === this.hex;
  }

  toByteArray(): Uint8Array {
    return Uint8Array.from(this.hex.match(/../g) ?? [], (pair) => Number.parseInt(pair, 16));
  }

  toString(): string {
    return this.hex;
  }

  toJSON(): string {
    return this.hex;
  }
}
registerBuiltInClass(AgletID, 'AgletID', {
  fieldsOf: (id) => ({ hex: String(id) }),
  instanceFor: ({ hex }) => new AgletID(typeof hex === 'string' ? hex : ''),
});
