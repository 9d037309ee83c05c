import { fromErrorRecord } from '../../../../lib/error-record.ts';
import type { Natives } from '../natives.ts';
import type { KernelPorts, Outcome } from '../protocol.ts';

export type Compute = <Name extends keyof Natives>(
  name: Name,
  ...args: Parameters<Natives[Name]>
) => ReturnType<Natives[Name]>;

/** The value in an outcome's JSON text, or its error, thrown. */
export function unwrap<Value>(text: string): Value {
  const outcome: Outcome = JSON.parse(text);
  if ('error' in outcome) throw fromErrorRecord(outcome.error);
  return outcome.value as Value;
}

export function computeThrough(ports: KernelPorts): Compute {
  return (name, ...args) => unwrap(ports.compute(JSON.stringify([name, ...args])));
}
