import { LimitExceededException, MessageException, NotHandledException } from '../../../../lib/exceptions.ts';
import { suggestion } from '../../../../lib/machine/near-name.ts';
import { MACHINE_KINDS } from '../../../../lib/own-alarms.ts';
import type { Interrupted } from '../resident/instance.ts';
import type { Resident } from '../resident/resident.ts';

// What the sender of a message, or the owner of an aglet, is told when it goes wrong.

export function interrupted(kind: string, { message, circumstances }: Interrupted): Error {
  if (circumstances.isFault) return new MessageException(message, { cause: new LimitExceededException(message) });
  return new NotHandledException(`"${kind}" was not answered. ${message}`);
}

export function handlerFailed(kind: string, cause: Error): Error {
  return new MessageException(`The handler of "${kind}" failed: ${cause.name}: ${cause.message}`, { cause });
}

export function notSaved(kind: string, cause: Error): Error {
  const text = `"${kind}" is not acknowledged, though what it changed may yet be stored. ${cause.message}`;
  return new MessageException(text, { cause });
}

export function turnName({ machine }: Resident, kind: string): string {
  return machine && MACHINE_KINDS.includes(kind) ? `The state "${machine.state}"` : `Handling "${kind}"`;
}

export function notHandled({ passport, machine }: Resident, kind: string): Error {
  if (machine) {
    const { state, accepts } = machine;
    const awaited = (accepts.join(', ') || 'no event') + suggestion(kind, accepts);
    return new NotHandledException(
      `${passport.className} did not handle "${kind}": in "${state}" it waits for ${awaited}.`,
    );
  }
  return new NotHandledException(
    `${passport.className} did not handle "${kind}": its handleMessage did not return true.`,
  );
}

export function refusal({ id, activity, refusesMessages, waiting }: Resident, kind: string): Error {
  if (waiting) return new NotHandledException(`"${kind}" was not handled. The aglet ${id} waits, because ${waiting}.`);
  const why =
    activity !== 'active'
      ? `is ${activity}. Activate it first`
      : refusesMessages
        ? 'has closed its mailbox'
        : 'is not running';
  return new NotHandledException(`"${kind}" was not handled, because the aglet ${id} ${why}.`);
}
