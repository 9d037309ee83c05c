import type { ErrorRecord } from '../../../lib/error-record.ts';

// What the console's page and its server say to each other. Both import this.

export const CONSOLE_PATH = '/console/';
export const SOCKET_PATH = `${CONSOLE_PATH}socket`;
export const SIGN_IN_PATH = `${CONSOLE_PATH}sign-in`;
/** A link's secret follows this. No browser sends a fragment, so no log can hold it. */
export const LINK_FRAGMENT = '#sign-in=';
/** The message of a socket that is refused for want of a session. */
export const SIGNED_OUT = 'signed out';
export const MAX_CALL_BYTES = 4 * 2 ** 20;
/** What errors call the source that is pasted or uploaded. */
export const PASTED_FILE = 'aglet.ts';

export type Outcome = { result?: unknown } | { error: ErrorRecord } | { isStopping: true };

export interface ToServer {
  /** `id` is the page's own number for the call. */
  call(id: number, name: string, args: unknown, answer: (outcome: Outcome) => void): void;
  cancel(id: number): void;
  signOut(): void;
}

export interface ToPage {
  changed(topics: string[]): void;
  progress(id: number, text: string): void;
  /** No more come until `received` is called. */
  items(id: number, items: unknown[], received: () => void): void;
}

export interface PageRequest {
  offset?: number;
  limit?: number;
  filter?: string;
}

export interface Paged<Row> {
  rows: Row[];
  /** How many rows match the filter. */
  total: number;
  /** Of the first row. It is less than was asked for when the list has shrunk. */
  offset: number;
}
