import { type Class, parse } from 'acorn';
import { simple } from 'acorn-walk';
import { PRIVATE_FIELDS_KEY } from '../domains/guest/left-behind.ts';
import { type Bundle, makeBundle } from './bundle.ts';
import { applyEdits, type Edit } from './script-edits.ts';

/** As esbuild writes the setter of an `accessor` field, which travels. */
const ACCESSOR_STORAGE = /\bset\s+[^(]+\(\s*_\d*\)\s*\{\s*this\.(#[^=\s]+)/g;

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
  const travelling = Array.from(code.slice(body.start, body.end).matchAll(ACCESSOR_STORAGE), ([, name]) => name);
  const names = body.body.flatMap((member) =>
    member.type === 'PropertyDefinition' && !member.static && member.key.type === 'PrivateIdentifier'
      ? `#${member.key.name}`
      : [],
  );
  const fields = names.filter((name) => !travelling.includes(name)).map((name) => `"${name}":it.${name}`);
  return fields.length > 0 ? `;static[Symbol.for("${PRIVATE_FIELDS_KEY}")](it){return{${fields}}}` : undefined;
}
