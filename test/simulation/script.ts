import type { AgletProxy } from 'aglets';

// What the simulation and its scribes say to each other. A change is a mark, such as `#c7#`, in a scribe's fields.

/** One thing that a turn does. Each effect carries every mark that the turn knows of by then. */
export type Step =
  | { do: 'change'; number: number }
  | {
      do: 'reply' | 'throw' | 'spoil' | 'remember' | 'clone' | 'create' | 'multicast' | 'set property' | 'get property';
    }
  | { do: 'pause' | 'sleep'; ms: number }
  | { do: 'ask' | 'tell' | 'delegate'; whom: AgletProxy; steps: Step[] }
  | { do: 'later'; ms: number; steps: Step[] }
  | { do: 'in run'; steps: Step[] }
  | { do: 'dispatch' | 'post'; address: string };

export interface Script {
  steps: Step[];
  /** The marks that its sender knew of. */
  known: string;
  /** The wait that its reply ends. */
  question?: number;
}

/** Hears what one turn, or one timer, does. It goes past the runtime, which cannot delay it or act on it. */
export interface Witness {
  changes(mark: string): void;
  spoils(): void;
  /** Numbers the question. */
  asks(agletId: string): number;
  answers(question: number | undefined): void;
  hears(question: number, errorName?: string): void;
  ends(): void;
}

export type WitnessFor = (agletId: string) => Witness;
