import { fold, isUnspaced, wordsOf } from './words.ts';

/** The smallest piece of a word: `os.getUser_id` has four. */
export interface Part {
  term: string;
  /** In lower case, with its accents, which stemmers go by. */
  written: string;
  start: number;
  end: number;
  /** What ties it to the part before: a capital letter, a dot, or a sign such as a hyphen. Absent if nothing does. */
  tie?: 'hump' | 'dot' | 'sign';
}

/** Persian sets a word's prefixes and endings off with a non-joiner, much as a capital does in a name. */
const HUMP = /(?<=[\p{Ll}\d])(?=\p{Lu})|(?<=\p{Lu})(?=\p{Lu}\p{Ll}{2})|(?<=\u200C)/u;
const SIGN = /^(?:_{1,2}|[-‐‑'’ʼ])$/;
const DOT = /^(?:\.|::|\._{1,2})$/;
/** A compound of more parts is a key or a hash, and nobody types a stretch from its middle. */
const MOST_PARTS_COMBINED = 7;
export const LONGEST_WORD = 64;

/** What people add to a plain vowel for these, without the right keyboard. */
const SECOND_LETTERS: Record<string, string> = { ä: 'E', ö: 'E', ü: 'E', ø: 'E', å: 'A' };
const TYPED_AS_TWO = /(?<=[äöüøå])/;

export function partsOf(text: string): Part[] {
  const parts: Part[] = [];
  let last: Part | undefined;
  for (const { term, start, end } of wordsOf(text)) {
    // Folding has made several terms of one word, such as ½. To read it again for each would take quadratic time.
    if (last && start < last.end) {
      last = { term, written: term, start, end, tie: undefined };
      parts.push(last);
      continue;
    }
    let tie = last && tieBetween(last.term, text.slice(last.end, start), term);
    let position = start;
    const humps = humpsOf(text.slice(start, end), term);
    for (const hump of humps) {
      const folded = humps.length > 1 ? fold(hump) : term;
      const lower = hump.toLowerCase();
      const written = lower === folded ? folded : lower.normalize('NFC');
      last = { term: folded, written, start: position, end: position + hump.length, tie };
      parts.push(last);
      position = last.end;
      tie = 'hump';
    }
  }
  return parts;
}

/** Each stretch of parts that are tied together and may be typed as one word, the whole of them too. */
export function stretchesOf(parts: Part[]): Part[][] {
  if (parts.length === 1) return [parts];
  return splitBefore(parts, ({ tie }) => !tie).flatMap((compound) => {
    if (compound.length > MOST_PARTS_COMBINED)
      return [...compound.map((part) => [part]), ...splitBefore(compound, ({ tie }) => tie !== 'hump'), compound];
    const stretches: Part[][] = [];
    for (let first = 0; first < compound.length; first++)
      for (let end = first + 1; end <= compound.length; end++) stretches.push(compound.slice(first, end));
    return stretches;
  });
}

function splitBefore(parts: Part[], isFirst: (part: Part) => boolean): Part[][] {
  const runs: Part[][] = [];
  for (const part of parts) isFirst(part) ? runs.push([part]) : runs.at(-1)?.push(part);
  return runs;
}

/** The parts as one word: folded, and then with `ue` for `ü` if that differs. */
export function spellingsOf(parts: Part[]): string[] {
  let plain = '';
  let long = '';
  for (const part of parts) {
    plain += part.term;
    long += inOutline(part);
  }
  return long === plain ? [plain] : [plain, long.toLowerCase()];
}

/**
 * A part as an outline has it, with what comes before it. An outline is the text that ranking reads: folded, with `_`
 * or `.` between the parts of a word, and `uE` for `ü`.
 */
export function outlineOf(part: Part): string {
  return (part.tie === undefined ? ' ' : part.tie === 'dot' ? '.' : '_') + inOutline(part);
}

function inOutline({ term, written }: Part): string {
  if (written === term || !TYPED_AS_TWO.test(written)) return term;
  const pieces = written.split(TYPED_AS_TWO).map((piece) => fold(piece) + (SECOND_LETTERS[piece.slice(-1)] ?? ''));
  return pieces.join('').replace(/[A-Z]/g, '') === term ? pieces.join('') : term;
}

function humpsOf(word: string, term: string): string[] {
  if (word.slice(1) === term.slice(1)) return [word];
  const humps = word.split(HUMP);
  return humps.length === 1 || looksRandom(word, humps) || humps.map(fold).join('') !== term ? [word] : humps;
}

/** A key or a hash has a hump every few letters, and to index all its stretches would take ten times as long. */
function looksRandom(word: string, humps: string[]): boolean {
  return (
    humps.length > 3 && humps.filter((hump) => /^\p{L}\p{Ll}{2,}\d*$/u.test(hump)).join('').length < word.length / 2
  );
}

/** Digits are never tied, or 1.2 would be 12. */
function tieBetween(before: string, between: string, after: string): Part['tie'] {
  const tie = SIGN.test(between) ? 'sign' : DOT.test(between) ? 'dot' : undefined;
  if (!tie || isUnspaced(before) || isUnspaced(after) || (/\d$/.test(before) && /^\d/.test(after))) return undefined;
  return tie;
}
