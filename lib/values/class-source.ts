// No reflection shows a class's private members, but its source does. That also serves for code that was compiled long ago.

const PRIVATE_USE = /(?<=\.\s*)#[\p{ID_Continue}$]+|#[\p{ID_Continue}$]+(?=\s+in\b)/gu;
const PRIVATE_DECLARATION = /(\bstatic\s*(?:async|get|set)?[\s*]*)?(?<![.'"`/])(#[\p{ID_Continue}$]+)\s*[=;(}\n]/gu;
/** As esbuild, TypeScript and Babel write private members for older engines. */
const LOWERED_PRIVATE = /\b(?:__privateAdd|__classPrivateField[GS]et|_classPrivate\w+InitSpec)\d*\(\s*this\b/;

/** As esbuild writes `accessor name`: plain, and with a decorator. */
const ACCESSOR = /\bset\s+([\p{ID_Continue}$]+)\(\s*_\d*\)\s*\{\s*(?:this\.#|__privateSet\d*\(\s*this)/gu;
const DECORATED_ACCESSOR = /\b__privateAdd\d*\(\s*this,\s*_([\p{ID_Continue}$]+),\s*__runInitializers/gu;

const sourceOf = (type: object): string => Function.prototype.toString.call(type);

export const isNative = (type: object): boolean => /\{\s*\[native code\]\s*\}\s*$/.test(sourceOf(type).slice(-40));

/** One that its instances have, if any. A name must be both declared and used, so that `'#fff'` is none. */
export function privateMemberOf(type: object): string | undefined {
  const source = sourceOf(type);
  const used = new Set(source.includes('#') ? source.match(PRIVATE_USE) : []);
  const declared = used.size > 0 ? [...source.matchAll(PRIVATE_DECLARATION)] : [];
  const statics = declared.filter(([, isStatic]) => isStatic).map(([, , name]) => name);
  const name = declared.map(([, , each = '']) => each).find((each) => used.has(each) && !statics.includes(each));
  return name ?? (LOWERED_PRIVATE.test(source) ? '#…' : undefined);
}

/** The names of a class's `accessor` fields. */
export function accessorFieldsOf(type: { prototype: object }): string[] {
  const accessors = Object.getOwnPropertyNames(type.prototype).filter(
    (name) => Object.getOwnPropertyDescriptor(type.prototype, name)?.set,
  );
  if (accessors.length === 0) return [];
  const source = sourceOf(type);
  const found = [...source.matchAll(ACCESSOR), ...source.matchAll(DECORATED_ACCESSOR)].map(([, name = '']) => name);
  // The bundler numbers a name that is taken.
  return accessors.filter((name) => found.some((each) => each === name || each.replace(/\d+$/, '') === name));
}
