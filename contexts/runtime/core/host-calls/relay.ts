import { serialize } from '../../../../lib/serialization.ts';
import type { Messaging } from '../operations/messaging.ts';
import type { CallingAglet } from '../resident/resident.ts';

export interface Notice {
  /** A later relay under the same key replaces this one. */
  key: string;
  kind: string;
  arg: string;
}

/** Turn a service's notifications into messages until the instance ends. Those that come while it is busy count as one. */
export function relayToAglet(
  { resident, instance }: CallingAglet,
  messaging: Messaging,
  { key, kind, arg }: Notice,
  subscribe: (notify: () => void) => () => void,
): void {
  if (instance.isEnded) return;
  let isQueued = false;
  const claim = (): boolean => {
    isQueued = false;
    return !instance.isEnded;
  };
  const notify = (): void => {
    if (isQueued) return;
    isQueued = true;
    messaging.ring(resident, kind, claim, serialize(arg));
  };
  instance.onEnd(key, subscribe(notify));
}
