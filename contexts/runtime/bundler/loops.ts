import type { AnyNode, ForOfStatement, ForStatement } from 'acorn';
import { findNodeAt } from 'acorn-walk';
import type { Edit } from './script-edits.ts';

/** esbuild's form of `for await` keeps an error in a `var`, and would throw it again on the loop's next use. */
export function resetLoopVariables({ init }: ForStatement): Edit[] {
  const variables = init?.type === 'VariableDeclaration' ? init.declarations : [];
  const first = variables[0]?.init;
  const callee = first?.type === 'CallExpression' && 'name' in first.callee ? first.callee.name : '';
  if (!/^__forAwait\d*$/.test(callee)) return [];
  return variables.filter((each) => !each.init).map(({ end }) => ({ at: end, text: '=void 0', isMapped: true }));
}

/**
 * QuickJS cannot compile `for (x of yield y)`, which is what TypeScript makes of `for (x of await y)` in packages for
 * older engines. It becomes `{ const list = yield y; for (x of list) … }`.
 */
export function yieldBeforeLoop(code: string, loop: ForOfStatement, ancestors: AnyNode[], list: string): Edit[] {
  if (!findNodeAt(loop.right, undefined, undefined, 'YieldExpression')) return [];
  // Its labels move with it.
  const outside = ancestors.findLastIndex((node) => node !== loop && node.type !== 'LabeledStatement');
  const { start } = ancestors[outside + 1] as AnyNode;
  const headEnd = code.indexOf('of', loop.left.end) + 'of'.length;
  const head = code.slice(start, headEnd);
  const bodyStart = code.lastIndexOf(')', loop.body.start - 1);
  return [
    { at: start, text: `{const ${list}=(` },
    { at: start, text: head.replace(/./g, ' '), replaces: head.length },
    { at: bodyStart, text: `);${head.replace(/\\\n/g, '').replaceAll('\n', ' ')} ${list}`, isMapped: true },
    { at: loop.end, text: '}' },
  ];
}
