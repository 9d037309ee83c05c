import { BUILT_IN_PREFIX, registeredClass, registeredNameOf } from '../class-registry.ts';
import { NotSerializableException } from '../exceptions.ts';
import { lineageOf } from './lineage.ts';

/** Enough about a class for a receiver that lacks it: its name, the framework's class above it, and its members. */
export type ClassOutline = [name: string, parent: string | null, ...members: string[]];

/** Code that prints or awaits a value asks any object for these. */
const PROBED = ['toJSON', 'then'];

const outlines = new WeakMap<object, ClassOutline>();
const standIns = new WeakSet<object>();

export function outlineOf(prototype: object, name: string): ClassOutline {
  let outline = outlines.get(prototype);
  if (outline?.[0] !== name) {
    const { prototypes } = lineageOf(prototype);
    const parent = prototypes.find((each) => registeredNameOf(each)?.startsWith(BUILT_IN_PREFIX));
    const own = parent ? prototypes.slice(0, prototypes.indexOf(parent)) : prototypes;
    const members = new Set(own.flatMap((each) => Object.getOwnPropertyNames(each)));
    members.delete('constructor');
    outline = [name, (parent && registeredNameOf(parent)) ?? null, ...members];
    outlines.set(prototype, outline);
  }
  return outline;
}

/** The outline of the class that this prototype stands in for, if it does. */
export function missingClassOf(prototype: object): ClassOutline | undefined {
  return standIns.has(prototype) ? outlines.get(prototype) : undefined;
}

/**
 * The prototype for instances of a class that is not registered here. They keep their fields and can be passed on
 * whole. They print as what they are, and each method and getter says what is missing.
 */
export function standInFor(outline: ClassOutline, builtInPrototype: object | null): object {
  const [name, parentName, ...members] = outline;
  const parent = (parentName?.startsWith(BUILT_IN_PREFIX) && registeredClass(parentName)?.prototype) || undefined;
  const fits = parent && lineageOf(parent).builtInPrototype === builtInPrototype;
  const prototype: object = Object.create(fits ? parent : builtInPrototype);

  function StandIn(): void {}
  StandIn.prototype = prototype;
  Object.defineProperty(StandIn, 'name', { value: `${name} (a class that is not registered here)` });
  Object.defineProperty(prototype, 'constructor', { value: StandIn, writable: true, configurable: true });

  const refuse = (member: string) => (): never => {
    throw new NotSerializableException(
      `${member} belongs to the class ${name}, which this code lacks, so only the instance's fields are here. ` +
        "Export the class from this aglet's main file too, or pass it to registerClass.",
    );
  };
  for (const member of members) {
    if (member in prototype || PROBED.includes(member)) continue;
    Object.defineProperty(prototype, member, { get: refuse(member), set: refuse(member) });
  }
  standIns.add(prototype);
  outlines.set(prototype, outline);
  return prototype;
}
