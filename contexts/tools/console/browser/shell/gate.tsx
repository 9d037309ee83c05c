import type { JSX } from 'preact';
import type { ConnectionState } from '../live/connection.ts';
import { Loading } from '../ui/states.tsx';

const WORDS: { [State in ConnectionState]?: [title: string, advice: string] } = {
  'signed-out': ['Sign in to the console', 'For a sign-in link, run this where the server runs:'],
  'spent-link': ['That link no longer works', 'A sign-in link works once, and for a day at most. For a new one, run:'],
  offline: ['The server cannot be reached', 'This page keeps trying. If the server has a new port, run:'],
};

/** All that is shown without a session. */
export function Gate({ state }: { state: ConnectionState }): JSX.Element {
  const [title, advice] = WORDS[state] ?? [];
  return (
    <main class="gate">
      <img src="icon.svg" alt="" width={56} height={56} />
      <h1>{title ?? 'Aglets'}</h1>
      {advice ? (
        <>
          <p>{advice}</p>
          <pre>aglets console</pre>
          <p class="muted">
            Add <code>--data DIR</code> if the server has a data folder of its own.
          </p>
          <p class="muted">
            <code>aglets run</code> and the demo print their own links, each time that they start.
          </p>
        </>
      ) : (
        <Loading />
      )}
    </main>
  );
}
