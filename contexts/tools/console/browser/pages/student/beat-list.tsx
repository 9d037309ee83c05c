import type { JSX } from 'preact';
import { counted } from '../../../../../common/figures.ts';
import type { Beat } from '../../../../student/story.ts';
import { Scroller } from './scroller.tsx';
import { clockOf, toneOf } from './words.ts';

interface Props {
  label: string;
  class: string;
  beats: Beat[];
  /** What to say while there are none. */
  empty: string;
  insists: boolean;
  wordsOf(beat: Beat): JSX.Element | string;
}

const SHOWN = 300;

/** The latest of the beats, as lines of text. */
export function BeatList({ beats, empty, wordsOf, ...region }: Props): JSX.Element {
  const hidden = Math.max(0, beats.length - SHOWN);
  return (
    <Scroller {...region} end={beats.at(-1)}>
      {beats.length === 0 && <p class="muted">{empty}</p>}
      {hidden > 0 && <p class="muted small">Move the slider back for {counted(hidden, 'earlier line')}.</p>}
      <ol class="run-lines">
        {beats.slice(hidden).map((beat, index) => (
          <li key={hidden + index} data-tone={toneOf(beat)}>
            <span class="muted">{clockOf(beat)}</span> <span class="muted">{beat.host}</span>{' '}
            <div>
              {wordsOf(beat)}
              {beat.frames && beat.frames.length > 0 && <pre>{beat.frames.join('\n')}</pre>}
            </div>
          </li>
        ))}
      </ol>
    </Scroller>
  );
}
