import { base64Of } from './base64.ts';
import { BOXES, ERRORS } from './format.ts';
import { REFUSALS, stepped, stepToEntry } from './refusals.ts';

type Write = (value: unknown) => unknown;

const { toISOString } = Date.prototype;

/**
 * The item for what a built-in object holds, other than its properties. It is read through the built-in's own
 * prototype, since a subclass may override any of it.
 */
export function itemOf(object: object, builtIn: string, prototype: object, write: Write): unknown[] {
  const get = (name: string): unknown => {
    try {
      return Reflect.get(prototype, name, object);
    } catch (error) {
      throw error instanceof TypeError ? REFUSALS.imitation(builtIn) : error;
    }
  };
  const call = (name: string): unknown => {
    try {
      return Reflect.apply(Reflect.get(prototype, name), object, []);
    } catch (error) {
      throw error instanceof TypeError ? REFUSALS.imitation(builtIn) : error;
    }
  };

  switch (builtIn) {
    case 'Map':
      return entriesOf(call('entries') as Iterable<[unknown, unknown]>, write);
    case 'Set':
      return membersOf(call('values') as Iterable<unknown>, write);
    case 'Date':
      return dateItem(object);
    case 'RegExp':
      return [builtIn, get('source'), get('flags') || undefined].filter((part) => part !== undefined);
    case 'URL':
    case 'URLSearchParams':
      return [builtIn, call('toString')];
    case 'DOMException':
      return [builtIn, String((object as Error).message), String((object as Error).name)];
    case 'ArrayBuffer':
      if (get('resizable') || get('detached')) throw REFUSALS.buffer();
      return [builtIn, base64Of(object as ArrayBuffer, get('byteLength') as number)];
  }
  if (ERRORS.has(builtIn)) return [builtIn];
  if (BOXES.has(builtIn)) return ['Object', write(call('valueOf'))];

  const buffer = get('buffer') as ArrayBuffer;
  const item = [builtIn, write(buffer)];
  if (get('byteLength') === buffer.byteLength) return item;
  return [...item, get('byteOffset'), get(builtIn === 'DataView' ? 'byteLength' : 'length')];
}

export function dateItem(date: object): unknown[] {
  try {
    return ['Date', toISOString.call(date)];
  } catch (error) {
    if (error instanceof RangeError && /time|date/i.test(error.message)) return ['Date', ''];
    throw error instanceof TypeError ? REFUSALS.imitation('Date') : error;
  }
}

function entriesOf(entries: Iterable<[unknown, unknown]>, write: Write): unknown[] {
  const item: unknown[] = ['Map'];
  let entry: [unknown, unknown] | undefined;
  try {
    for (entry of entries) item.push(write(entry[0]), write(entry[1]));
  } catch (error) {
    throw stepped(error, stepToEntry(entry?.[0]));
  }
  return item;
}

function membersOf(members: Iterable<unknown>, write: Write): unknown[] {
  const item: unknown[] = ['Set'];
  for (const member of members) item.push(write(member));
  return item;
}
