import { type Class, parse } from 'acorn';
import { simple } from 'acorn-walk';
import { PRIVATE_FIELDS_KEY } from '../domains/guest/left-behind.ts';
import { type Bundle, makeBundle } from './bundle.ts';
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
  const fields = names.filter((name) => !harmless.includes(name)).map((name) => `"${name}":it.${name}`);
  return fields.length > 0 ? `;static[Symbol.for("${PRIVATE_FIELDS_KEY}")](it){return{${fields}}}` : undefined;
}
