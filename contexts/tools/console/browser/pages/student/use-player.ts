import { useEffect, useState } from 'preact/hooks';
import type { Reel } from '../../../../student/reel.ts';
import type { BeatType } from '../../../../student/story.ts';

export interface Player {
  position: number;
  /** When it is `live`, each beat is shown as it comes. */
  mode: 'playing' | 'paused' | 'live';
  play(): void;
  /** Go there, and pause. */
  seek(position: number): void;
  goLive(): void;
}

/** How long a beat stays before the next, at the usual speed. */
const DWELL_MS: Partial<Record<BeatType, number>> = {
  move: 1300,
  message: 1100,
  reply: 1100,
  caught: 2000,
  failure: 2000,
};
const USUAL_DWELL_MS = 800;
/** Who comes later than this wants to see the present, and not to wait for it. */
const LONGEST_CATCH_UP = 150;

/** Plays a reel at a pace that people can follow. It begins by itself, unless the user wants little motion. */
export function usePlayer(reel: Reel, isOver: boolean, speed: number): Player {
  const [{ wanted, mode }, set] = useState<{ wanted: number; mode: Player['mode'] }>(() => {
    const isCalm = matchMedia('(prefers-reduced-motion: reduce)').matches;
    return { wanted: 0, mode: isCalm || reel.last > LONGEST_CATCH_UP ? 'live' : 'playing' };
  });
  const position = mode === 'live' ? reel.last : Math.min(reel.last, Math.max(reel.first, wanted));
  const isAtEnd = position === reel.last;
  const goLive = (): void => set({ wanted: 0, mode: 'live' });

  useEffect(() => {
    if (mode !== 'playing') return;
    if (isAtEnd) return isOver ? goLive() : undefined;
    const shown = reel.beatAfter(position - 1);
    const ms = (shown && DWELL_MS[shown.type]) ?? USUAL_DWELL_MS;
    const step = (): void => set((last) => (last.mode === 'playing' ? { ...last, wanted: position + 1 } : last));
    const timer = setTimeout(step, ms / speed);
    return () => clearTimeout(timer);
  }, [mode, position, isAtEnd, isOver, speed]);

  return {
    position,
    mode,
    play: () => set({ wanted: isAtEnd && (isOver || mode === 'live') ? reel.first : position, mode: 'playing' }),
    seek: (to) => set({ wanted: Math.min(reel.last, to), mode: 'paused' }),
    goLive,
  };
}
