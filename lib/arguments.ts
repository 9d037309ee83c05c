import { registerBuiltInClass } from './class-registry.ts';
import { Printable } from './printable.ts';

/** Named values, for `onCreation` or a message. A plain object does as well. */
export class Arguments extends Printable {
  private values = new Map<string, unknown>();

  setArg(name: string, value: unknown): void {
    this.values.set(name, value);
  }

  /** Null if it was never set. */
  getArg<Value = unknown>(name: string): Value {
    return (this.values.get(name) ?? null) as Value;
  }

  /** The copy shares the values themselves. */
  clone(): Arguments {
    const copy = new Arguments();
    copy.values = new Map(this.values);
    return copy;
  }

  override toJSON(): object {
    return Object.fromEntries(this.values);
  }
}
registerBuiltInClass(Arguments, 'Arguments');
