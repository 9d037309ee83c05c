import { diffArrays } from 'diff';

/**
 * A step from one text towards another: a positive number keeps that many UTF-16 units, a negative one skips them,
 * and a string is put in. What is left after the last step is kept.
 */
export type Edit = number | string;

/** A block is a sentence, a link, what follows a mark, or a tag or line of source, as JSON writes them. */
const BLOCK_END = /(?<=[.!?:;] |[。！？>]|",|\\n)|(?=\\r\/)/u;
/** Scripts that are written without spaces go by the character. */
const WORD = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}]|[\p{Alphabetic}\d]{1,40} ?|./gsu;
/** The search takes time by the square of this. */
const MAX_EDIT_LENGTH = 2000;
/** A longer stretch is not split into words, since splitting cannot be cut short. */
const MAX_WORDED_LENGTH = 500_000;
/** A stretch of this length is first cut where both sides have the same, which is quicker than comparing its blocks. */
const MIN_CUT_LENGTH = 2000;
const PROBE_LENGTH = 100;
/** Keeping less than this between two changes takes more bytes than repeating it. */
const MIN_KEPT_LENGTH = 12;

/** Text that both sides have, or a stretch where they differ. */
type Stretch = { kept: string } | { before: string; after: string };

/** Compares by block and then by word. Past `deadline`, on the clock of `performance`, edits are coarse but right. */
export function findEdits(before: string, after: string, deadline: number): Edit[] {
  const byBlock = (text: string): string[] => text.split(BLOCK_END);
  const byWord = (text: string): string[] => (text.length > MAX_WORDED_LENGTH ? [text] : (text.match(WORD) ?? []));
  const refine = (stretches: Stretch[], split: typeof byWord): Stretch[] =>
    stretches.flatMap((stretch) => ('kept' in stretch ? stretch : compare(stretch, split, deadline)));
  return toEdits(refine(refine(withoutCommonRuns(before, after), byBlock), byWord));
}

/** Undefined if the edits reach past the end of `before`. The result is never longer than it and the edits together. */
export function applyEdits(before: string, edits: Edit[]): string | undefined {
  const pieces: string[] = [];
  let position = 0;
  for (const edit of edits) {
    if (typeof edit === 'string') pieces.push(edit);
    else {
      if (edit > 0) pieces.push(before.slice(position, position + edit));
      position += Math.abs(edit);
    }
  }
  return position > before.length ? undefined : pieces.join('') + before.slice(position);
}

/** Is all that a page needs if it has few edits, such as a new version in its title and its footer. */
function withoutCommonRuns(wholeBefore: string, wholeAfter: string): Stretch[] {
  const head = commonLength(wholeBefore, 0, wholeAfter, 0, 1);
  const [restBefore, restAfter] = [wholeBefore.slice(head), wholeAfter.slice(head)];
  const tail = commonLength(restBefore, restBefore.length - 1, restAfter, restAfter.length - 1, -1);
  const [before, after] = [restBefore.slice(0, restBefore.length - tail), restAfter.slice(0, restAfter.length - tail)];
  const cut = cutFor(before, after);
  const middle = cut
    ? [
        ...withoutCommonRuns(before.slice(0, cut.before), after.slice(0, cut.after)),
        ...withoutCommonRuns(before.slice(cut.before), after.slice(cut.after)),
      ]
    : [{ before, after }];
  return [{ kept: wholeBefore.slice(0, head) }, ...middle, { kept: restBefore.slice(before.length) }];
}

/** The middle of `before` and its place in `after`, if it lies in a common run of a third of the longer text. */
function cutFor(before: string, after: string): { before: number; after: number } | undefined {
  if (before.length < MIN_CUT_LENGTH) return undefined;
  const middle = before.length >> 1;
  const found = after.indexOf(before.slice(middle, middle + PROBE_LENGTH));
  if (found < 0) return undefined;
  const run = commonLength(before, middle, after, found, 1) + commonLength(before, middle - 1, after, found - 1, -1);
  return 3 * run >= Math.max(before.length, after.length) ? { before: middle, after: found } : undefined;
}

/** For how many units two texts agree from these places on, forwards or backwards. */
function commonLength(one: string, from: number, other: string, otherFrom: number, step: 1 | -1): number {
  const most = step > 0 ? Math.min(one.length - from, other.length - otherFrom) : Math.min(from, otherFrom) + 1;
  let length = 0;
  const piece = (text: string, start: number, size: number): string =>
    step > 0
      ? text.slice(start + length, start + length + size)
      : text.slice(start + 1 - length - size, start + 1 - length);
  // Pieces are compared natively, which is many times quicker than a loop over their units.
  for (const size of [1024, 32, 1])
    while (length + size <= most && piece(one, from, size) === piece(other, otherFrom, size)) length += size;
  return length;
}

function compare(
  { before, after }: { before: string; after: string },
  split: (text: string) => string[],
  deadline: number,
): Stretch[] {
  const timeout = deadline - performance.now();
  const isWorthIt = timeout > 0 && Math.min(before.length, after.length) >= MIN_KEPT_LENGTH;
  const parts = isWorthIt && diffArrays(split(before), split(after), { timeout, maxEditLength: MAX_EDIT_LENGTH });
  if (!parts) return [{ before, after }];
  return joined(
    parts.map(({ value, added, removed }) => {
      const text = value.join('');
      return added || removed ? { before: removed ? text : '', after: added ? text : '' } : { kept: text };
    }),
  );
}

/** Makes one stretch of changes that touch, or that have too little between them. */
function joined(stretches: Stretch[]): Stretch[] {
  const result: Stretch[] = [];
  for (const stretch of stretches) {
    const last = result.at(-1);
    if (!last || 'kept' in last || ('kept' in stretch && stretch.kept.length >= MIN_KEPT_LENGTH)) {
      result.push({ ...stretch });
    } else {
      last.before += 'kept' in stretch ? stretch.kept : stretch.before;
      last.after += 'kept' in stretch ? stretch.kept : stretch.after;
    }
  }
  return result;
}

function toEdits(stretches: Stretch[]): Edit[] {
  const edits: Edit[] = [];
  let kept = 0;
  for (const stretch of stretches) {
    if ('kept' in stretch) kept += stretch.kept.length;
    else if (stretch.before !== stretch.after) {
      edits.push(...[kept, -stretch.before.length, stretch.after].filter(Boolean));
      kept = 0;
    } else kept += stretch.before.length;
  }
  return edits;
}
