import { registeredNameOf } from '../class-registry.ts';
import { accessorFieldsOf, isNative, privateMemberOf } from './class-source.ts';
import { canBeWritten } from './format.ts';

type Class = { name: string; prototype: object };

/** What a prototype says about its instances. */
export interface Lineage {
  /** The name of the nearest built-in class: `Object`, `Map`, `WeakRef`. */
  builtIn: string;
  builtInPrototype: object | null;
  /** Whether the format has an item for that built-in. */
  canBeWritten: boolean;
  /** The prototypes before that one. None for a bare built-in. */
  prototypes: object[];
  /** A private member of its classes, which an instance made without its constructor would lack. */
  privateMember?: string;
  accessorFields: string[];
}

const lineages = new WeakMap<object, Lineage>();
const WITHOUT_PROTOTYPE: Lineage = {
  builtIn: 'Object',
  builtInPrototype: null,
  canBeWritten: true,
  prototypes: [],
  accessorFields: [],
};

export function lineageOf(prototype: object | null): Lineage {
  if (prototype === null) return WITHOUT_PROTOTYPE;
  let lineage = lineages.get(prototype);
  if (!lineage) {
    lineage = trace(prototype);
    lineages.set(prototype, lineage);
  }
  return lineage;
}

function trace(prototype: object): Lineage {
  const type = classOf(prototype);
  if (type && isBuiltIn(type)) {
    const builtIn = type.name;
    return {
      builtIn,
      builtInPrototype: prototype,
      canBeWritten: canBeWritten(builtIn),
      prototypes: [],
      accessorFields: [],
    };
  }
  const parent = lineageOf(Object.getPrototypeOf(prototype));
  // Parsers make their tables from an empty prototype, as a faster way to have none.
  if (parent === WITHOUT_PROTOTYPE && Reflect.ownKeys(prototype).length === 0) return parent;
  return {
    ...parent,
    prototypes: [prototype, ...parent.prototypes],
    privateMember: (type && privateMemberOf(type)) ?? parent.privateMember,
    accessorFields: [...parent.accessorFields, ...(type ? accessorFieldsOf(type) : [])],
  };
}

export function classOf(prototype: object): Class | undefined {
  const type: unknown = Object.getOwnPropertyDescriptor(prototype, 'constructor')?.value;
  return typeof type === 'function' ? type : undefined;
}

/** `URL` and others are written in JavaScript. And a program that embeds a server may pass another realm's `Map`. */
function isBuiltIn(type: Class): boolean {
  const { name, prototype } = type;
  if (isNative(type)) return true;
  if (registeredNameOf(prototype)) return false;
  const tag: unknown = Object.getOwnPropertyDescriptor(prototype, Symbol.toStringTag)?.value;
  return String(tag).startsWith('Intl.') || Reflect.get(globalThis, name)?.prototype === prototype;
}
