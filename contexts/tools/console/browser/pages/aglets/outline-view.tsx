import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { Outline } from '../../../calls/aglets/outline.ts';
import { formatNumber } from '../../ui/format.ts';

/** A part with no more parts than this, directly under the top, begins open. */
const FEW_PARTS = 5;

/** A value whose parts can be opened. */
export function OutlineView({ outline }: { outline: Outline }): JSX.Element {
  return (
    <div class="outline">{outline.parts?.length ? <Parts outline={outline} isTop /> : <Value outline={outline} />}</div>
  );
}

function Parts({ outline: { parts = [], more }, isTop = false }: { outline: Outline; isTop?: boolean }): JSX.Element {
  return (
    <ul>
      {parts.map(([name, part]) => (
        <li key={name}>
          {part.parts?.length ? (
            <Branch name={name} outline={part} beginsOpen={isTop && part.parts.length <= FEW_PARTS} />
          ) : (
            <p>
              <b>{name}</b> <Value outline={part} />
            </p>
          )}
        </li>
      ))}
      {more && (
        <li>
          <p class="muted">and {formatNumber(more)} more</p>
        </li>
      )}
    </ul>
  );
}

function Branch({ name, outline, beginsOpen }: { name: string; outline: Outline; beginsOpen: boolean }): JSX.Element {
  const [isOpen, setOpen] = useState(beginsOpen);
  return (
    <details open={isOpen} onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>
        <b>{name}</b> <Value outline={outline} />
      </summary>
      {isOpen && <Parts outline={outline} />}
    </details>
  );
}

function Value({ outline: { type, text } }: { outline: Outline }): JSX.Element {
  return <span data-type={type}>{text}</span>;
}
