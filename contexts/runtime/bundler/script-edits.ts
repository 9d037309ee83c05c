import {
  decodedMap,
  encodedMap,
  presortedDecodedMap,
  type SourceMapSegment,
  TraceMap,
} from '@jridgewell/trace-mapping';

export interface Edit {
  at: number;
  text: string;
  /** How many characters the text replaces: none, or as many as it has. */
  replaces?: number;
  /** It counts as part of the source before it. */
  isMapped?: boolean;
}

/** Gives the script with the edits, which add no line, and its source map to match. Those at one place keep their order. */
export function applyEdits(code: string, map: string | undefined, edits: Edit[]): { code: string; map: string } {
  edits.sort((a, b) => a.at - b.at);

  let end = 0;
  const pieces = edits.map(({ at, text, replaces = 0 }) => {
    const before = code.slice(end, at);
    end = at + replaces;
    return before + text;
  });
  return { code: pieces.join('') + code.slice(end), map: map ? shiftMap(map, code, edits) : '' };
}

/** What was put in maps to nothing, so that stack traces leave the wrappers out. */
function shiftMap(map: string, code: string, edits: Edit[]): string {
  const decoded = decodedMap(new TraceMap(map));
  const insertions = edits.filter(({ replaces }) => !replaces);
  let next = 0;
  let lineStart = 0;
  const mappings = code.split('\n').map((line, index) => {
    const shifted: SourceMapSegment[] = [];
    let shift = 0;
    const insertUpTo = (column: number): void => {
      for (let edit = insertions[next]; edit && edit.at - lineStart <= column; edit = insertions[++next]) {
        if (!edit.isMapped) shifted.push([edit.at - lineStart + shift]);
        shift += edit.text.length;
      }
    };
    for (const [column, ...source] of decoded.mappings[index] ?? []) {
      insertUpTo(column);
      shifted.push([column + shift, ...source] as SourceMapSegment);
    }
    insertUpTo(line.length);
    lineStart += line.length + 1;
    return shifted;
  });
  return JSON.stringify(encodedMap(presortedDecodedMap({ ...decoded, mappings })));
}
