import type { Beat, BeatType } from '../../../../student/story.ts';
import { VERBS } from '../../../../student/verbs.ts';
import type { Tone } from '../../ui/text.tsx';

/** The terminal's words stand in a column. These of them would not make a sentence. */
const IN_A_SENTENCE: Partial<Record<BeatType, string>> = {
  state: 'changes state:',
  status: 'sets its status:',
  output: 'says:',
  caught: 'meets an error:',
  failure: 'fails:',
  waiting: '',
};

export function sentenceOf({ type, aglet, host, text, from }: Beat): string {
  const verb = type === 'state' && from === undefined ? '' : (IN_A_SENTENCE[type] ?? VERBS[type]);
  return [aglet ?? host, verb, text].filter(Boolean).join(' ');
}

export function clockOf({ time }: Beat): string {
  return `${(time / 1000).toFixed(2)} s`;
}

export function toneOf({ type }: Beat): Tone | undefined {
  return type === 'failure' ? 'bad' : type === 'caught' ? 'warn' : undefined;
}

/** The aglets between which a message or a reply goes. An end is undefined when it is no aglet. */
export function exchangeOf({ type, aglet, kind, from, to }: Beat): { sender?: string; receiver?: string } | undefined {
  if (kind === undefined) return undefined;
  return type === 'message' ? { sender: from, receiver: aglet } : { sender: aglet, receiver: to };
}

/** It goes from one aglet to another. */
export function isTalk(beat: Beat): boolean {
  const { sender, receiver } = exchangeOf(beat) ?? {};
  return sender !== undefined && receiver !== undefined && sender !== receiver;
}
