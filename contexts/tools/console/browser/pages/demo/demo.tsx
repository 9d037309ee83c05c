import './demo.css';
import type { JSX } from 'preact';
import { call } from '../../live/call.ts';
import { useLive } from '../../live/use-live.ts';
import { ActionButton } from '../../ui/button.tsx';
import { PageHeader } from '../../ui/layout.tsx';
import { Loaded } from '../../ui/states.tsx';
import { Arrival } from './arrival.tsx';
import { Editor } from './editor.tsx';
import { Finder } from './finder.tsx';
import { Journey } from './journey.tsx';

export function DemoPage(): JSX.Element {
  const live = useLive('demoState', {}, { topics: ['aglets'], everyMs: 1000 });
  const openHost = async (): Promise<void> => void open((await call('demoHostLink', {})).url, '_blank', 'noopener');
  return (
    <>
      <PageHeader
        title="Try it"
        actions={
          <ActionButton icon="door" action={openHost}>
            Open the host's console
          </ActionButton>
        }
      >
        Nobody polls this site: an aglet lives beside it and reports what changes.
      </PageHeader>
      <Loaded live={live}>
        {(demo) => (
          <>
            <Journey demo={demo} />
            <div class="columns">
              <Editor demo={demo} />
              <div class="stack">
                <Arrival edit={demo.edit} />
                <Finder key={demo.edit?.number} word={demo.edit?.word ?? ''} searchUrl={demo.searchUrl} />
              </div>
            </div>
          </>
        )}
      </Loaded>
    </>
  );
}
