import { type ArrowFunctionExpression, type BlockStatement, type Class, type ClassBody, parse } from 'acorn';
import { findNodeAfter, simple } from 'acorn-walk';
import { type Bundle, makeBundle } from './bundle.ts';
import { PRIVATE_FIELDS_KEY } from './realm-names.ts';
import { applyEdits, type Edit } from './script-edits.ts';

/** As esbuild writes the setter of an `accessor` field, which travels. */
const ACCESSOR_STORAGE = /\bset\s+[^(]+\(\s*_\d*\)\s*\{\s*this\.(#[^=\s]+)/g;

/** A timer stays behind, so its number is of no use elsewhere. */
const TIMER = /\.(#[^\s=?|.]+)\s*[?|]*=\s*set(?:Timeout|Interval)\(/g;

/**
 * The same code, in which each subclass has a static method that reads its `#private` fields. Nothing outside a class
 * can. `aglets run` and the test network use it to point out a value that is left behind.
 */
export function exposePrivateFields(bundle: Bundle): Bundle {
  if (!/\.\s*#/.test(bundle.code)) return bundle;
  const edits: Edit[] = [];
  simple(parse(bundle.code, { ecmaVersion: 'latest' }), {
    Class(node) {
      const text = readerFor(node, bundle.code);
      if (text) edits.push({ at: node.end - 1, text });
    },
  });
  const { code, map } = applyEdits(bundle.code, bundle.map, edits);
  return makeBundle(code, map);
}

function readerFor({ superClass, body }: Class, code: string): string | undefined {
  if (!superClass) return undefined;
  const source = code.slice(body.start, body.end);
  const harmless = [...source.matchAll(ACCESSOR_STORAGE), ...source.matchAll(TIMER)].map(([, name]) => name);
  const names = body.body.flatMap((member) =>
    member.type === 'PropertyDefinition' && !member.static && member.key.type === 'PrivateIdentifier'
      ? `#${member.key.name}`
      : [],
  );
  harmless.push(...setAfreshByRun(body, code));
  const fields = names.filter((name) => !harmless.includes(name)).map((name) => `"${name}":it.${name}`);
  return fields.length > 0 ? `;static[Symbol.for("${PRIVATE_FIELDS_KEY}")](it){return{${fields}}}` : undefined;
}

/** The fields that `run` sets, on every host and whatever they held, such as a cache of what is in storage. */
function setAfreshByRun({ body: members }: ClassBody, code: string): string[] {
  const run = members.find(
    (member) => member.type === 'MethodDefinition' && member.key.type === 'Identifier' && member.key.name === 'run',
  );
  if (run?.type !== 'MethodDefinition') return [];
  const { start } = run.value.body;
  // An async method's statements are in the function that `trackAsyncFunctions` has put inside it.
  const inner =
    code.startsWith('{return/*async*/', start) && findNodeAfter(run.value, start, 'ArrowFunctionExpression');
  const { body } = inner ? (inner.node as ArrowFunctionExpression) : run.value;
  return (body as BlockStatement).body.flatMap((statement) => {
    const name = /^this\.(#[\w$]+)\s*=[^=]/.exec(code.slice(statement.start, statement.end))?.[1];
    const isReadFirst = name && code.slice(start, statement.end).split(name).length > 2;
    return name && !isReadFirst ? name : [];
  });
}
