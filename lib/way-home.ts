import type { Aglet } from './aglet.ts';
import { backOff } from './back-off.ts';
import { messageOf } from './error-record.ts';
import { RequestRefusedException, ServerNotFoundException } from './exceptions.ts';
import { Ticket } from './ticket.ts';
import { HOUR_MS, SECOND_MS } from './time-units.ts';

const LONGEST_PAUSE_MS = 30 * SECOND_MS;
/** The pauses of 1, 2, 4, 8 and 16 s, and an hour of the longest. Counted, so that time spent stored is not. */
const MAX_PAUSES = 5 + HOUR_MS / LONGEST_PAUSE_MS;

interface JourneyHost {
  /** Tell the owner, even if the aglet handles it. */
  reportGivingUp(error: Error): void;
  /** Reply with null to the message that is being handled, unless it has its answer. */
  answerSender(): void;
}

let host: JourneyHost | undefined;

export function setJourneyHost(given: JourneyHost): void {
  host = given;
}

/** For a handler that waits for home, which may take longer than a sender can wait. */
export function answerSender(): void {
  host?.answerSender();
}

/** Whether the address names the context where the aglet was created or cloned. */
export function isHome(aglet: Aglet, address: string): boolean {
  return isSamePlace(address, aglet.getAgletInfo().getOrigin());
}

/** Unlike `sameAddress`, it takes any text, and knows `localhost`. */
export function isSamePlace(one: string, other: string): boolean {
  const spelling = (address: string): string =>
    new Ticket(address).getDestination().replace('//localhost:', '//127.0.0.1:');
  try {
    return spelling(one) === spelling(other);
  } catch {
    return false;
  }
}

/** Whether a later try may succeed. A veto, or state that cannot travel, would be the same next time. */
export function isTemporary(error: unknown): boolean {
  return error instanceof RequestRefusedException;
}

/** Whether a move failed because of its destination, so that one to another host may succeed. */
export function isDestinationsFault(error: unknown): boolean {
  return isTemporary(error) || error instanceof ServerNotFoundException;
}

/**
 * The milliseconds until the next try to reach `goal`, after this many pauses. Undefined when it is time to give up.
 * A machine's status begins with its `state`.
 */
export function nextPause(aglet: Aglet, goal: string, error: unknown, pauses: number, state = ''): number | undefined {
  if (pauses >= MAX_PAUSES) return undefined;
  if (pauses === 0) console.warn(`Trying for an hour to reach ${goal}: ${messageOf(error)}`);
  aglet.setText(state ? `${state} (trying to reach ${goal})` : `trying to reach ${goal}`);
  return backOff(pauses, SECOND_MS, LONGEST_PAUSE_MS);
}

/** Report a failure to the owner, and give it for the aglet to handle. */
export function giveUp(aglet: Aglet, goal: string, cause: unknown): Error {
  const here = aglet.getAgletContext().getHostingURL();
  const error = new RequestRefusedException(`At ${here}, it gave up trying to reach ${goal}. ${messageOf(cause)}`, {
    cause,
  });
  aglet.setText(`gave up trying to reach ${goal}`);
  host?.reportGivingUp(error);
  return error;
}
