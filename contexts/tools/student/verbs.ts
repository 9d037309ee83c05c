import type { BeatType } from './story.ts';

/** What stands between an aglet's name and a beat's text. */
export const VERBS: Record<BeatType, string> = {
  life: 'is',
  move: 'has',
  state: 'state',
  status: 'status',
  message: 'gets',
  reply: 'replies',
  output: 'says',
  caught: 'error',
  failure: 'FAILED',
  waiting: 'still',
  frame: 'sends',
};
