import { formatDuration } from '../largest-unit.ts';
import { type AnyMachine, type AnyTransitions, type Edge, edgesOf, targetOf } from './definition.ts';

/** A machine's shape as plain data: all that a drawing needs. */
export interface Sketch {
  name: string;
  initial: string;
  states: SketchedState[];
  edges: Edge[];
  /** Events that every state answers without leaving. */
  answers: string[];
}

export interface SketchedState {
  name: string;
  /** It has an `at`. */
  travels: boolean;
  isFinal: boolean;
  /** Events that it answers without leaving. */
  answers: string[];
}

/** All the ways from one state to another. `from` is undefined for those that leave every state. */
export interface Arrow {
  from: string | undefined;
  to: string;
  label: string;
  isFailure: boolean;
}

export function sketchOf(name: string, machine: AnyMachine): Sketch {
  const states = Object.entries(machine.states).map(([name, { at, final, on }]) => ({
    name,
    travels: at !== undefined,
    isFinal: Boolean(final),
    answers: answersIn(on),
  }));
  return { name, initial: machine.initial, states, edges: edgesOf(machine), answers: answersIn(machine.on) };
}

export function arrowsOf({ edges }: Sketch): Arrow[] {
  const arrows = new Map<string, Arrow>();
  for (const edge of edges) {
    const { from, to } = edge;
    const isFailure = edge.cause === 'failure';
    const key = JSON.stringify([from, to, isFailure]);
    const earlier = arrows.get(key);
    const label = earlier ? `${earlier.label || 'next'}, ${labelOf(edge) || 'next'}` : labelOf(edge);
    arrows.set(key, { from, to, label, isFailure });
  }
  return [...arrows.values()];
}

/** What a drawing writes under a state's name. */
export function captionsOf({ travels, answers }: Pick<SketchedState, 'travels' | 'answers'>): string[] {
  return [...(travels ? ['goes to a host'] : []), ...(answers.length > 0 ? [`answers ${answers.join(', ')}`] : [])];
}

function labelOf({ cause, detail }: Edge): string {
  if (cause === 'timeout') return typeof detail === 'number' ? `after ${formatDuration(detail)}` : 'timeout';
  return cause === 'failure' ? cause : String(detail ?? '');
}

function answersIn(on: AnyTransitions = {}): string[] {
  return Object.keys(on).filter((event) => on[event] !== undefined && targetOf(on[event]) === undefined);
}
