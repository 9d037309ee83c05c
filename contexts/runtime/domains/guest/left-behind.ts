import { serialize } from '../../../../lib/serialization.ts';
import { ROOT } from '../../../../lib/values/format.ts';
import { classOf, lineageOf } from '../../../../lib/values/lineage.ts';
import { LEFT_BEHIND } from '../../../../lib/values/refusals.ts';
import { PRIVATE_FIELDS_KEY } from '../../bundler/realm-names.ts';
import type { CallbackCall } from '../protocol.ts';

const CONSEQUENCES: Partial<Record<CallbackCall['name'], string>> = {
  onDispatching: 'stays behind when the aglet moves',
  onReverting: 'stays behind when the aglet moves',
  onCloning: 'is not copied to a clone',
  onDeactivating: 'is not kept while the aglet sleeps',
};

type Reader = (aglet: object) => Record<string, unknown>;

/** Notices when the changed value of a `#private` field is lost. It sees only those that the bundle exposes. */
export class LeftBehind {
  readonly #aglet: object;
  readonly #readers: Reader[];
  /** As the constructor made them, which is how the next instance will have them. */
  readonly #initial: (string | undefined)[];
  readonly #told = new Set<number>();

  private constructor(aglet: object, readers: Reader[]) {
    this.#aglet = aglet;
    this.#readers = readers;
    this.#initial = this.#fields().map(([, text]) => text);
  }

  /** Undefined for an aglet with nothing to watch. */
  static watch(aglet: object): LeftBehind | undefined {
    const readers: Reader[] = lineageOf(Object.getPrototypeOf(aglet)).prototypes.flatMap(
      (prototype) =>
        Object.getOwnPropertyDescriptor(classOf(prototype) ?? {}, Symbol.for(PRIVATE_FIELDS_KEY))?.value ?? [],
    );
    return readers.length > 0 ? new LeftBehind(aglet, readers) : undefined;
  }

  /** What to tell the author once this callback has had its chance to tidy up. Each field is named once. */
  warningsAfter(callback: CallbackCall['name']): string[] {
    const consequence = CONSEQUENCES[callback];
    if (!consequence) return [];
    return this.#fields().flatMap(([name, text], index) => {
      // What could not travel anyway, such as a future reply, is in the right place.
      if (text === this.#initial[index] || text?.startsWith(`{"${ROOT}":"${LEFT_BEHIND}`) || this.#told.has(index))
        return [];
      this.#told.add(index);
      return `warning: this.${name} has changed, but a #private field ${consequence}. To keep it, write "private ${name.slice(1)}".`;
    });
  }

  #fields(): [name: string, text: string | undefined][] {
    const fields = this.#readers.flatMap((read) => Object.entries(read(this.#aglet)));
    return fields.map(([name, value]) => [name, textOf(value)]);
  }
}

function textOf(value: unknown): string | undefined {
  try {
    return serialize(value, { isLenient: true });
  } catch {
    // It is nested too deeply.
    return undefined;
  }
}
