import type { JSX } from 'preact';
import { useEffect, useId, useRef } from 'preact/hooks';
import { PASTED_FILE } from '../../../protocol.ts';
import { Field } from '../../ui/fields.tsx';

interface SourceBoxProps {
  source: string;
  /** Each new one is marked, scrolled to, and given the cursor. */
  mark?: { line: number };
  onChange(source: string): void;
}

/** A box for code, with line numbers. Its lines do not wrap, so each stays beside its number. */
export function SourceBox({ source, mark, onChange }: SourceBoxProps): JSX.Element {
  const id = useId();
  const box = useRef<HTMLTextAreaElement>(null);
  const gutter = useRef<HTMLPreElement>(null);
  const lines = source.split(/\r\n?|\n/);
  const numbers = lines.map((_, index) => `${index + 1}\n`);
  const marked = mark && mark.line <= lines.length ? mark.line : 0;
  const follow = (): void => gutter.current?.scrollTo(0, box.current?.scrollTop ?? 0);

  useEffect(() => {
    const area = box.current;
    if (!area || !marked) return;
    const start = lines.slice(0, marked).join('\n').length;
    area.focus();
    area.setSelectionRange(start, start);
    area.scrollTo(0, (marked - 0.5) * Number.parseFloat(getComputedStyle(area).lineHeight) - area.clientHeight / 2);
    follow();
  }, [mark]);

  return (
    <Field
      id={id}
      label="Source"
      hint={`One file, which may import only from 'aglets'. Errors call it ${PASTED_FILE}.`}
    >
      <div class="source-box">
        <div class="gutter" aria-hidden="true" style={{ width: `${String(lines.length).length + 2}ch` }}>
          <pre ref={gutter}>
            {marked > 0 && numbers.slice(0, marked - 1).join('')}
            {marked > 0 && <mark>{marked}</mark>}
            {numbers.slice(marked).join('')}
          </pre>
        </div>
        <textarea
          ref={box}
          id={id}
          rows={12}
          wrap="off"
          required
          spellcheck={false}
          autocomplete="off"
          autocapitalize="off"
          aria-describedby={`${id}-hint`}
          value={source}
          onInput={(event) => onChange(event.currentTarget.value)}
          onScroll={follow}
        />
      </div>
    </Field>
  );
}
