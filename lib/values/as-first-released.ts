import { registeredNameOf, sharingOf } from '../class-registry.ts';
import { fromErrorRecord, toErrorRecord } from '../error-record.ts';
import { Message } from '../message.ts';
import { lineageOf } from './lineage.ts';
import { missingClassOf } from './missing-classes.ts';
import { withoutPrivateMembers } from './writer.ts';

/**
 * What 0.1.0 kept of an object: a getter's value, an error's name and message, an instance's ordinary fields. Stored aglets
 * were written to those rules and cannot be mended, so a refusal would fail their turns for good.
 */
export function asFirstReleased(object: object, isSelf: boolean): object {
  const prototype = Object.getPrototypeOf(object);
  if (sharingOf(prototype) || missingClassOf(prototype)) return object;
  if (object instanceof Error) return fromErrorRecord(toErrorRecord(object));
  if (object instanceof Date) return new Date(object);
  if (object instanceof RegExp) return new RegExp(object);
  if (object instanceof Message && !registeredNameOf(prototype)) return new Message(object.getKind(), object.getArg());
  if (prototype === Array.prototype) return (object as unknown[]).slice();

  const { builtIn, builtInPrototype, prototypes } = lineageOf(prototype);
  if (ArrayBuffer.isView(object) || builtIn.startsWith('URL')) {
    if (prototypes.length === 0) return object;
    const { buffer, byteOffset, byteLength, length = byteLength } = object as Uint8Array;
    return Reflect.construct(
      (builtInPrototype as object).constructor,
      buffer ? [buffer, byteOffset, length] : [object],
    );
  }
  if (builtIn !== 'Object' || (prototypes.length > 0 && !isSelf && !registeredNameOf(prototype))) return object;
  const copy = Object.fromEntries(Object.entries(object));
  withoutPrivateMembers.add(copy);
  return isSelf ? copy : Object.setPrototypeOf(copy, prototype);
}
