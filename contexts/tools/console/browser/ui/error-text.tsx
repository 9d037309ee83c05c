import { createContext, type JSX } from 'preact';
import { useContext } from 'preact/hooks';
import { PASTED_FILE } from '../../protocol.ts';

const PLACE = new RegExp(`(?<![\\w./-])(${PASTED_FILE.replace('.', '\\.')}:\\d+(?::\\d+)?)`);

/** How to show a line of the pasted source, where the page has that source. */
export const ShowLine = createContext<((line: number) => void) | undefined>(undefined);

/** The first line of the pasted source that an error names. */
export function lineIn(text: string): number | undefined {
  const [place] = PLACE.exec(text) ?? [];
  return place === undefined ? undefined : Number(place.split(':')[1]);
}

/** An error's words, in which each place in the pasted source leads to its line. */
export function ErrorText({ text }: { text: string }): JSX.Element {
  const showLine = useContext(ShowLine);
  if (!showLine) return <>{text}</>;
  return (
    <>
      {text.split(PLACE).map((piece, index) =>
        index % 2 === 0 ? (
          piece
        ) : (
          <button
            key={index}
            type="button"
            class="place"
            title="Show this line"
            onClick={() => showLine(lineIn(piece) ?? 1)}
          >
            {piece}
          </button>
        ),
      )}
    </>
  );
}
