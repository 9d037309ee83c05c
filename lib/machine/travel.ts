// How a machine gets to the host that a state names with `at`.

import type { Aglet } from '../aglet.ts';
import { MACHINE_STEP } from '../own-alarms.ts';
import { sameAddress } from '../ticket.ts';
import { giveUp, isHome, isTemporary, nextPause } from '../way-home.ts';
import type { Position } from './position.ts';

type AnyPosition = Position<string, string>;

export function isAt(aglet: Aglet, { trip }: AnyPosition, destination: string): boolean {
  if (trip?.to === destination && trip.arrivalHop === aglet.getAgletInfo().getHopCount()) return true;
  return sameAddress(destination, aglet.getAgletContext().getHostingURL());
}

/** It returns only if home is out of reach: with the next try arranged, or with the failure that it has reported. */
export async function goTo(aglet: Aglet, position: AnyPosition, destination: string): Promise<Error | undefined> {
  position.trip = { to: destination, arrivalHop: aglet.getAgletInfo().getHopCount() + 1 };
  const error = await aglet.dispatch(destination).catch((error) => error);
  position.trip = undefined;
  if (!(isTemporary(error) && isHome(aglet, destination))) throw error;
  const { pauses = 0, state } = position;
  const pause = nextPause(aglet, destination, error, pauses, state);
  if (pause === undefined) return giveUp(aglet, destination, error);
  position.pauses = pauses + 1;
  aglet.getAgletContext().setAlarm(MACHINE_STEP, pause);
  return undefined;
}

export function stopTrying(aglet: Aglet, position: AnyPosition): void {
  if (position.pauses === undefined) return;
  position.pauses = undefined;
  aglet.getAgletContext().cancelAlarm(MACHINE_STEP);
}
