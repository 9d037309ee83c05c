import { IllegalArgumentException } from './exceptions.ts';
import type { HostLink } from './host-link.ts';

export type AnyClass = abstract new (...args: never[]) => object;

/** For a class that has one instance for each aglet: how it is written, and how that instance is found again. */
export interface Sharing<Instance = object> {
  fieldsOf(instance: Instance): object;
  /** The fields are not checked yet. */
  instanceFor(fields: Record<string, unknown>, link: HostLink | undefined): Instance;
}

/** The framework's own classes have a prefix, which leaves every plain name free for users. */
export const BUILT_IN_PREFIX = 'aglets.';

const sharings = new Map<object, Sharing>();
const classesByName = new Map<string, AnyClass>();
const namesByPrototype = new Map<object, string>();

/**
 * Let instances of a class travel in an aglet's state and in messages. Classes that an aglet's main file
 * exports are registered already.
 *
 * An instance comes back with its own fields and its prototype. As in Java, no constructor runs,
 * so one with `#private` members is refused.
 *
 * @example
 * class Basket { items: string[] = []; }
 * registerClass(Basket);
 */
export function registerClass<Class extends AnyClass>(type: Class, name: string = type.name): Class {
  if (!name) throw new IllegalArgumentException('A class without a name needs one: registerClass(type, "Name").');
  if ((classesByName.get(name) ?? type) !== type) {
    throw new IllegalArgumentException(`Two classes are registered as "${name}". Pass another name for one of them.`);
  }
  classesByName.set(name, type);
  namesByPrototype.set(type.prototype, name);
  return type;
}

export function registerBuiltInClass<Instance extends object>(
  type: abstract new (...args: never[]) => Instance,
  name: string,
  sharing?: Sharing<Instance>,
): void {
  registerClass(type, BUILT_IN_PREFIX + name);
  if (sharing) sharings.set(type.prototype, sharing);
}

export function sharingOf(prototype: object): Sharing | undefined {
  return sharings.get(prototype);
}

export function registeredClass(name: string): AnyClass | undefined {
  return classesByName.get(name);
}

export function registeredNameOf(prototype: object): string | undefined {
  return namesByPrototype.get(prototype);
}
