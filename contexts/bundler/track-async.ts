import {
  decodedMap,
  encodedMap,
  presortedDecodedMap,
  type SourceMapSegment,
  TraceMap,
} from '@jridgewell/trace-mapping';
import { type AnyNode, type Function as FunctionNode, parse } from 'acorn';
import { fullAncestor } from 'acorn-walk';

// A realm cannot see the promise that an `async` function makes, but it sees each one that `then` makes. So
//
//   async f(a) { … }   becomes   f(__0) { return (async (a) => { … })(...arguments).then(); }
//
// esbuild can turn such functions into generators instead, but QuickJS cannot compile `for (x of yield y)`,
// and esbuild's async generators skip what follows an `await` in a `finally` block.

interface Edit {
  at: number;
  text: string;
  /** How many characters the text replaces: none, or as many as it has. */
  replaces?: number;
}

/** Gives the script with its async functions wrapped, and its source map to match. No line is added. */
export function trackAsyncFunctions(code: string, map?: string): { code: string; map: string } {
  const edits: Edit[] = [];
  fullAncestor(parse(code, { ecmaVersion: 'latest' }), (node, _state, ancestors) => {
    if ('async' in node && node.async && !node.generator) edits.push(...wrap(code, node, ancestors.at(-2) as AnyNode));
  });
  // Inner functions come first, which is the order for those that end at the same place.
  edits.sort((a, b) => a.at - b.at);

  let end = 0;
  const pieces = edits.map(({ at, text, replaces = 0 }) => {
    const before = code.slice(end, at);
    end = at + replaces;
    return before + text;
  });
  return { code: pieces.join('') + code.slice(end), map: map ? shiftMap(map, code, edits) : '' };
}

function wrap(code: string, node: FunctionNode, parent: AnyNode): Edit[] {
  const optional = node.params.findIndex(({ type }) => type === 'AssignmentPattern' || type === 'RestElement');
  // These only keep its `length`.
  const params = node.params.slice(0, optional < 0 ? undefined : optional).map((_, index) => `__${index}`);
  const isMethod = parent.type === 'MethodDefinition' || (parent.type === 'Property' && parent.method);
  const name = JSON.stringify(nameOf(node, parent));
  // As a property, the inner function gets the name for stack traces, and hides no variable.
  const [open, close] = name && name !== '"__proto__"' ? [`(0,{${name}:`, `}[${name}])`] : ['(', ')'];

  if (node.type === 'ArrowFunctionExpression') {
    const args = [...params, '...__rest'].join();
    return [
      { at: node.start, text: `(${args})=>/*async*/${open}` },
      { at: node.end, text: `${close}(${args}).then()` },
    ];
  }
  const start = isMethod && parent.value === node ? parent.start : node.start;
  const paramsStart = code.indexOf('(', node.start);
  return [
    { at: code.indexOf('async', start), text: '     ', replaces: 'async'.length },
    { at: paramsStart, text: `(${params.join()}){return/*async*/${open}async` },
    { at: code.lastIndexOf(')', node.body.start) + 1, text: '=>' },
    { at: node.end, text: `${close}(...arguments).then()}` },
  ];
}

function nameOf(node: FunctionNode, parent: AnyNode): string | undefined {
  if (node.id) return node.id.name;
  if ('computed' in parent && 'key' in parent && !parent.computed && 'name' in parent.key) return parent.key.name;
  // From esbuild's `keepNames`.
  const isNaming = parent.type === 'CallExpression' && 'name' in parent.callee && parent.callee.name === '__name';
  const given = isNaming ? parent.arguments[1] : undefined;
  return given?.type === 'Literal' ? String(given.value) : undefined;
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
        shifted.push([edit.at - lineStart + shift]);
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
