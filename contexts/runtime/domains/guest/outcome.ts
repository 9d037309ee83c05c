import { fromErrorRecord } from '../../../../lib/error-record.ts';
import type { Natives } from '../natives.ts';
import type { KernelPorts, Outcome } from '../protocol.ts';

export type Compute = <Name extends keyof Natives>(
  name: Name,
  ...args: Parameters<Natives[Name]>
) => ReturnType<Natives[Name]>;

/** The value in an outcome, or its error, thrown. */
export function unwrap<Value>(outcome: Outcome): Value {
  if ('error' in outcome) throw fromErrorRecord(outcome.error);
  return outcome.value as Value;
}

export function computeThrough(ports: KernelPorts): Compute {
  return (name, ...args) => unwrap(JSON.parse(ports.compute(JSON.stringify([name, ...args]))));
}

/** Like awaiting `work()` in a `try`, without the promises that a realm would have to track for that. */
export function whenDone<Value>(
  work: () => Value | PromiseLike<Value>,
  done: (value: Value) => void,
  failed: (error: unknown) => void,
): void {
  try {
    const result = work();
    if (typeof (result as PromiseLike<Value> | undefined)?.then === 'function')
      Promise.resolve(result).then(done, failed);
    else done(result as Value);
  } catch (error) {
    failed(error);
  }
}
