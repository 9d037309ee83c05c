import './word-diff.css';
import type { JSX } from 'preact';
import type { AbridgedDiff } from '../../../../indexer/feeds/passages.ts';
import type { DiffPiece } from '../../../../indexer/feeds/word-diff.ts';

/** What changed on a page, word by word. `abridgeDiff` makes its argument from a `PageDiff`. */
export function WordDiff({ diff: { parts, isCoarse } }: { diff: AbridgedDiff }): JSX.Element {
  if (parts.length === 0) return <p class="muted small">Its words are the same as before.</p>;
  return (
    <>
      <dl class="word-diff">
        {parts.map(({ name, passages }) => (
          <div key={name}>
            <dt>{name}</dt>
            <dd>
              {passages.map((pieces, index) => (
                <p key={index} dir="auto">
                  {pieces.map(marked)}
                </p>
              ))}
            </dd>
          </div>
        ))}
      </dl>
      {isCoarse && <p class="muted small">So much changed that whole sentences are marked.</p>}
    </>
  );
}

function marked({ kind, text }: DiffPiece): JSX.Element | string {
  if (kind === 'same') return text;
  const Mark = kind === 'added' ? 'ins' : 'del';
  // The spaces around the words stay outside the mark, which would else touch its neighbours.
  const words = text.trim() || text;
  const start = text.indexOf(words);
  return (
    <>
      {text.slice(0, start)}
      <Mark>{words}</Mark>
      {text.slice(start + words.length)}
    </>
  );
}
