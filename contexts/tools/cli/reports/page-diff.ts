import { abridgeDiff } from '../../../indexer/feeds/passages.ts';
import type { DiffPiece, PageDiff } from '../../../indexer/feeds/word-diff.ts';
import { oneLine } from '../../terminal/terminal.ts';

const STYLES = {
  removed: { open: '[-', close: '-]', colour: 31 },
  added: { open: '{+', close: '+}', colour: 32 },
};

/** Lines that are safe to print. The marks are those of `git diff --word-diff`, and stay when there is colour. */
export function describeDiff(diff: PageDiff, hasColour: boolean): string[] {
  const marked = ({ kind, text }: DiffPiece): string => {
    if (kind === 'same') return oneLine(text);
    const { open, close, colour } = STYLES[kind];
    const plain = open + oneLine(text) + close;
    return hasColour ? `\x1b[${colour}m${plain}\x1b[39m` : plain;
  };
  return abridgeDiff(diff).parts.flatMap(({ name, passages }) => [
    '',
    name,
    ...passages.map((pieces) => `  ${pieces.map(marked).join('')}`),
  ]);
}
