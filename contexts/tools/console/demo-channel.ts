import type { ChildProcess } from 'node:child_process';
import { messageOf } from '../../../lib/error-record.ts';

// The demo's page is in the indexer's console, but only the demo's own process knows both servers and may touch the
// scratch copy. So the page's calls go up the IPC channel to it.

/** Set by the demo for its indexer alone. */
export const DEMO_MARK = 'AGLETS_IN_DEMO';

export type Answerers = Record<string, (args: never) => Promise<unknown>>;
type Question = { id: number; name: string; args: unknown };
type Answer = { id: number; result?: unknown; error?: string };

export function isInDemo(): boolean {
  return process.env[DEMO_MARK] === '1' && process.connected === true;
}

let lastId = 0;

/** In the indexer, which ends when the demo does, so that no question waits for ever. */
export function askDemo(name: string, args: unknown): Promise<unknown> {
  const id = ++lastId;
  return new Promise((resolve, reject) => {
    const hear = (answer: Answer): void => {
      if (answer.id !== id) return;
      process.off('message', hear);
      if (answer.error === undefined) resolve(answer.result);
      else reject(new Error(answer.error));
    };
    process.on('message', hear).send?.({ id, name, args } satisfies Question, undefined, {}, (error) => {
      if (error) hear({ id, error: 'The demo has ended.' });
    });
  });
}

/** In the demo. */
export function answerIndexer(child: ChildProcess, answerers: Promise<Answerers>): void {
  child.on('message', async ({ id, name, args }: Question) => {
    const answer: Answer = await answerers
      .then(async (table) => ({ id, result: await table[name]?.(args as never) }))
      .catch((error) => ({ id, error: messageOf(error) }));
    // An indexer that has ended needs no answer.
    child.send(answer, () => {});
  });
}
