// What a machine shows of itself: its status text, and its position in the console.

import type { Aglet } from '../aglet.ts';
import { type ChartState, lineOf } from './chart.ts';
import { note } from './notes.ts';
import type { Position } from './position.ts';

type AnyPosition = Position<string, string>;

export function isWaiting({ at, entry, next, final }: ChartState, { phase, opening }: AnyPosition): boolean {
  return phase === 'resting' || !(at || entry || next.length > 0 || final || opening);
}

export function showState(aglet: Aglet, current: ChartState, position: AnyPosition, accepts: string[]): void {
  const { state, phase, hasFailed, failure } = position;
  const awaited = [...accepts, ...(lineOf(current).some(({ after }) => after) ? ['its timeout'] : [])];
  note(aglet, { type: 'position', state, accepts });
  if (phase === 'resting' && hasFailed) aglet.setText(`${state} (failed: ${failure})`);
  else if (isWaiting(current, position) && awaited.length > 0)
    aglet.setText(`${state} (waits for ${awaited.join(', ')})`);
  else aglet.setText(state);
}
