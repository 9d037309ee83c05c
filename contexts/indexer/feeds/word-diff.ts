import { diffArrays } from 'diff';
import type { PageFields } from '../../../lib/services/own-content.ts';
import type { Wording } from '../repository/history.ts';

/** The pieces that are not `added` make up the text before, and those not `removed` the text after. */
export interface DiffPiece {
  kind: 'same' | 'removed' | 'added';
  text: string;
}

/** A field that is new has no `before`, and one that is gone no `after`. */
export interface FieldChange {
  name: string;
  before?: PageFields[string];
  after?: PageFields[string];
}

export interface PageDiff {
  title: DiffPiece[];
  description: DiffPiece[];
  text: DiffPiece[];
  links: { added: string[]; removed: string[] };
  /** Absent if none has changed. */
  fields?: FieldChange[];
  /** Time ran out, so some pieces hold words that did not change. */
  isCoarse: boolean;
}

/** A number such as 6.50 or 18:37, a character of an unspaced script, a word, or any other character, each with its marks. */
const WORD =
  /\d{1,20}(?:[.,:]\d{1,20}){1,8}|[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}]\p{M}{0,8}|(?:(?![\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}])[\p{L}\p{N}\p{M}]){1,200}|.\p{M}{0,8}/gsu;
/** Only the sentences that differ are split at spaces, and only what then differs into words, which takes longest. */
const SPLITS: ((text: string) => string[])[] = [
  (text) => text.split(/(?<=[.!?] |[。！？])/),
  (text) => text.split(/(?<= )/),
  (text) => text.match(WORD) ?? [],
];

/** What changed, word by word. It blocks for up to `limitMs`, and the time to split the texts. */
export function diffPages(before: Wording, after: Wording, limitMs = 2000): PageDiff {
  const deadline = Date.now() + limitMs;
  let isCoarse = false;

  const refine = (old: string, fresh: string, [split, ...finer]: typeof SPLITS): DiffPiece[] => {
    if (old === fresh) return [{ kind: 'same', text: old }];
    if (!split || !old || !fresh) return replacement(old, fresh);
    // Some time is left for the changes that follow.
    const timeout = (deadline - Date.now()) * 0.75;
    const parts = timeout > 0 ? diffArrays(split(old), split(fresh), { timeout }) : undefined;
    isCoarse ||= !parts;
    if (!parts) return replacement(old, fresh);
    const stretches: DiffPiece[][] = [];
    let [was, is] = ['', ''];
    for (const { value, added, removed } of parts) {
      const text = value.join('');
      if (removed) was += text;
      else if (added) is += text;
      else {
        stretches.push(refine(was, is, finer), [{ kind: 'same', text }]);
        [was, is] = ['', ''];
      }
    }
    return [...stretches, refine(was, is, finer)].flat();
  };
  const diffText = (old: string, fresh: string): DiffPiece[] => joined(merged(refine(old, fresh, SPLITS)));

  const fields = fieldChanges(before.fields, after.fields);
  return {
    title: diffText(before.title, after.title),
    description: diffText(before.description, after.description),
    text: diffText(before.text, after.text),
    links: { added: without(after.links, before.links), removed: without(before.links, after.links) },
    ...(fields.length > 0 && { fields }),
    isCoarse,
  };
}

function fieldChanges(before: PageFields = {}, after: PageFields = {}): FieldChange[] {
  const [old, fresh] = [new Map(Object.entries(before)), new Map(Object.entries(after))];
  return Object.keys({ ...before, ...after })
    .sort()
    .map((name) => ({ name, before: old.get(name), after: fresh.get(name) }))
    .filter((change) => JSON.stringify(change.before) !== JSON.stringify(change.after));
}

function replacement(removed: string, added: string): DiffPiece[] {
  return [
    { kind: 'removed', text: removed },
    { kind: 'added', text: added },
  ];
}

/** With no empty piece, and none beside another of its kind. */
function merged(pieces: DiffPiece[]): DiffPiece[] {
  const result: DiffPiece[] = [];
  for (const piece of pieces) {
    const last = result.at(-1);
    if (last?.kind === piece.kind) last.text += piece.text;
    else if (piece.text) result.push(piece);
  }
  return result;
}

/** Makes one replacement of changes that have only a space between them, which reads as a phrase. */
function joined(pieces: DiffPiece[]): DiffPiece[] {
  const result: DiffPiece[] = [];
  let [removed, added] = ['', ''];
  for (const [index, piece] of pieces.entries()) {
    const isBridge = piece.text === ' ' && index > 0 && index < pieces.length - 1;
    if (piece.kind === 'same' && !isBridge) {
      // A space that ends both sides has not changed.
      const space = removed.endsWith(' ') && added.endsWith(' ') ? ' ' : '';
      if (space) [removed, added] = [removed.slice(0, -1), added.slice(0, -1)];
      result.push(...replacement(removed, added), { kind: 'same', text: space + piece.text });
      [removed, added] = ['', ''];
    } else {
      if (piece.kind !== 'added') removed += piece.text;
      if (piece.kind !== 'removed') added += piece.text;
    }
  }
  return [...result, ...replacement(removed, added)].filter(({ text }) => text !== '');
}

function without(links: string[], others: string[]): string[] {
  const unwanted = new Set(others);
  return links.filter((link) => !unwanted.has(link));
}
