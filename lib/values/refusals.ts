import { classOf, type Lineage } from './lineage.ts';

/** A part of a value that cannot travel whole. Each container adds its step to the path as this passes through it. */
export class Refusal {
  readonly fault: string;
  readonly advice: string;
  path = '';

  constructor(fault: string, advice: string) {
    this.fault = fault;
    this.advice = advice;
  }
}

/** Begins the note that a lenient writer puts in the place of such a part. */
export const LEFT_BEHIND = '(left behind: ';

const KEEP_BEHIND = 'If it need not travel, keep it in a #private field.';
const KEEP_LOCAL = 'Keep it in a local variable, or in a #private field, which stays behind.';

/** The framework's classes whose instances are tied to one host. By name, since they import this file. */
const HOST_BOUND = /^(AgletContext|AgletStorage|ObjectPort|LinkedSite|MessageManager|FutureReply|ReplySet|Parcel)$/;

export const REFUSALS = {
  function: () => new Refusal('it is a function', `Make it a method. ${KEEP_BEHIND}`),
  symbol: () => new Refusal('it is a symbol', 'Use a string.'),
  key: () => new Refusal('it has a symbol or "__proto__" as a key', 'Use a Map with strings as keys.'),
  accessor: () =>
    new Refusal('it is a getter or a setter', 'Keep its value instead, or move it to a class that you export.'),
  proxy: () => new Refusal('it is a Proxy', `Keep the object behind it instead. ${KEEP_BEHIND}`),
  fixed: () =>
    new Refusal(
      "it can be neither written nor redefined, so it could not be restored after the aglet's constructor",
      'Make it an ordinary field.',
    ),
  buffer: () => new Refusal('it is resizable, or has been transferred', 'Copy the bytes with slice().'),
  imitation: (builtIn: string) =>
    new Refusal(`it has the prototype of ${builtIn} without being one`, `Make it with new ${builtIn}().`),
};

/** `path` grows at its front. */
export function stepped(error: unknown, step: string): unknown {
  if (error instanceof Refusal) error.path = step + error.path;
  return error;
}

export function stepTo(key: string): string {
  if (/^[_$a-z][_$a-z\d]*$/i.test(key)) return `.${key}`;
  return /^(0|[1-9]\d*)$/.test(key) ? `[${key}]` : `[${JSON.stringify(key)}]`;
}

export function stepToEntry(key: unknown): string {
  return `.get(${typeof key === 'string' ? JSON.stringify(key) : Object(key) === key ? '...' : String(key)})`;
}

/** Why an object cannot travel whatever is done about its class, if that is so. */
export function refusalOfKind(value: object, { builtIn, prototypes, canBeWritten }: Lineage): Refusal | undefined {
  const names = prototypes.map((prototype) => classOf(prototype)?.name);
  if (builtIn === 'Promise') return new Refusal('it is a promise', `Await it and keep the result. ${KEEP_BEHIND}`);
  if (names.includes('Aglet')) return new Refusal('it is an aglet', 'Pass its getProxy().');
  if (HOST_BOUND.test(String(names[0]))) return new Refusal(`it is this host's ${names[0]}`, KEEP_LOCAL);
  if (prototypes.length > 0 && names[0] === undefined && 'next' in value) {
    return new Refusal('it is an iterator', `Spread it into an array. ${KEEP_BEHIND}`);
  }
  if (canBeWritten) return undefined;
  const advice = /^Weak(Map|Set)$/.test(builtIn) ? `Use a ${builtIn.slice(4)}.` : 'Make it anew where it is needed.';
  return new Refusal(`it is a built-in ${builtIn}, whose contents are hidden`, `${advice} ${KEEP_BEHIND}`);
}

/** For an instance of a class that has private members, or is not registered. */
export function refusalOfClass({ prototypes: [prototype], privateMember, builtIn }: Lineage): Refusal {
  const type = classOf(prototype as object);
  if (!type) return new Refusal('it inherits from another object', 'Copy what it needs with { ...both }.');
  if (privateMember) {
    return new Refusal(
      `its class ${type.name} has a #private member or an accessor field (${privateMember}), which would be lost`,
      `Use an ordinary member, with TypeScript's "private" if you like. In the aglet itself, a #private field stays behind.`,
    );
  }
  if (!type.name) return new Refusal('its class has no name', `Name the class, and export it. ${KEEP_BEHIND}`);
  return new Refusal(
    `it is an instance of ${type.name}`,
    `If that class is yours, export it or pass it to registerClass. ${builtIn.endsWith('Error') ? 'Otherwise keep its message.' : KEEP_BEHIND}`,
  );
}
