import { type AnyNode, type Function as FunctionNode, parse } from 'acorn';
import { fullAncestor } from 'acorn-walk';
import { resetLoopVariables, yieldBeforeLoop } from './loops.ts';
import { applyEdits, type Edit } from './script-edits.ts';

// A realm cannot see the promise that an `async` function makes, but it sees each one that `then` makes. So
//
//   async f(a) { … }   becomes   f($_0) { return (async (a) => { … })(...arguments).then(); }
//
// esbuild can turn such functions into generators instead, but its async generators skip
// what follows an `await` in a `finally` block.

const NO_ERRORS = /^(Literal|TemplateLiteral|(Object|Array|Binary)Expression)$/;

/** Gives the script with its async functions wrapped, and its source map to match. No line is added. */
export function trackAsyncFunctions(code: string, map?: string): { code: string; map: string } {
  const edits: Edit[] = [];
  // The variables that are put in must hide none of the script's, such as TypeScript's helper `__rest`.
  let prefix = '$_';
  while (code.includes(prefix)) prefix += '_';
  fullAncestor(parse(code, { ecmaVersion: 'latest' }), (node, _state, ancestors) => {
    if (canReject(node)) edits.push(...wrap(code, node, ancestors.at(-2) as AnyNode, prefix));
    if (node.type === 'ForOfStatement')
      edits.push(...yieldBeforeLoop(code, node, ancestors as AnyNode[], `${prefix}list`));
    if (node.type === 'ForStatement') edits.push(...resetLoopVariables(node));
    if (node.type === 'ThrowStatement' && NO_ERRORS.test(node.argument.type))
      edits.push(...showThrowSite(node, prefix));
  });
  // Inner functions come first, which is the order for those that end at the same place.
  return applyEdits(code, map, edits);
}

/** An empty one is left as it is, since programs write it to get at the class `AsyncFunction`. */
function canReject(node: AnyNode): node is AnyNode & FunctionNode {
  if (!('async' in node && node.async) || node.generator) return false;
  return node.params.length > 0 || node.body.type !== 'BlockStatement' || node.body.body.length > 0;
}

function wrap(code: string, node: FunctionNode, parent: AnyNode, prefix: string): Edit[] {
  const optional = node.params.findIndex(({ type }) => type === 'AssignmentPattern' || type === 'RestElement');
  // These only keep its `length`.
  const params = node.params.slice(0, optional < 0 ? undefined : optional).map((_, index) => prefix + index);
  const isMethod = parent.type === 'MethodDefinition' || (parent.type === 'Property' && parent.method);
  const name = JSON.stringify(nameOf(node, parent));
  // As a property, the inner function gets the name for stack traces, and hides no variable.
  const [open, close] = name && name !== '"__proto__"' ? [`(0,{${name}:`, `}[${name}])`] : ['(', ')'];

  if (node.type === 'ArrowFunctionExpression') {
    const args = [...params, `...${prefix}`].join();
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

/** In a realm, rejecting a promise with a value that has no stack notes the line for it. */
function showThrowSite({ start, end }: AnyNode, thrown: string): Edit[] {
  return [
    { at: start, text: `{const ${thrown}=` },
    { at: start, text: '     ', replaces: 'throw'.length },
    { at: end, text: `;globalThis.Promise.reject(${thrown}).catch(()=>{});throw ${thrown}}`, isMapped: true },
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
