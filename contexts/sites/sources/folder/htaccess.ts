// What Apache 2.4 would decide for a GET by an anonymous outsider. A rule that depends on the request is taken to
// admit it, because the web server's own answer shows that. Only who is asking cannot be played from beside the server.

/** What the .htaccess files down to one folder have said. A folder's file replaces each part that it speaks of. */
export interface AccessRules {
  /** By `Require`. */
  isGranted?: boolean;
  /** By `Order`, `Allow` and `Deny`. */
  isAllowed?: boolean;
  /** `Satisfy Any`: one of those two is enough. */
  needsOnlyOne?: boolean;
  /** The paths that a `RewriteRule` keeps outsiders from, each with its final slash. The empty one is this folder. */
  forbidden?: string[];
}

/** In lower case. A section has a body. */
interface Directive {
  name: string;
  words: string[];
  body?: Directive[];
}

/** Undefined is neutral, as `Require not` is where it does not refuse. */
type Grant = boolean | undefined;

const ADDRESS_TEST = /remote_(addr|host)|(^|[\s(!])-r\s/;
const NEGATION = /!|\bnot\b/;
const ANY_PATH = /^\^?\(?\.?[*?]?\)?\$?$/;
/** `^staff/`, `^/?(staff|drafts)(/.*)?$` and the like. */
const NAMED_FOLDERS = /^\^(?:\/\??)?\(?([\w/|-]+?)\)?(?:\/?(?:\(?\.\*\)?\$?)?|\(\/\.\*\)\?\$|\((?:\/\|\$|\$\|\/)\))$/;
/** It lets one file through, such as the page that outsiders are sent to. */
const SPARES_A_FILE = /^%\{request_uri\} !\S*\.(html?|php)\$?( |$)/;
const TURNS_AWAY = /[[,](f|forbidden|(r|redirect)(=\w+)?)[\],]/;

export function refusesOutsiders({ isGranted = true, isAllowed = true, ...rules }: AccessRules): boolean {
  return rules.forbidden?.includes('') || !(rules.needsOnlyOne ? isGranted || isAllowed : isGranted && isAllowed);
}

/** What a folder's rules mean for the folder `name` in it. */
export function rulesBelow(rules: AccessRules, name: string): AccessRules {
  const step = `${name.toLowerCase()}/`;
  const forbidden = rules.forbidden?.filter((path) => path === '' || path.startsWith(step));
  return { ...rules, forbidden: forbidden?.map((path) => path.slice(step.length)) };
}

export function accessRulesIn(text: string, above: AccessRules): AccessRules {
  const directives = inForce(parse(text));
  const named = (pattern: RegExp): Directive[] => directives.filter(({ name }) => pattern.test(name));
  const [requirements, hostRules, rewrites] = [
    named(/^require/),
    named(/^(order|allow|deny|satisfy)$/),
    named(/^rewrite/),
  ];
  const addressVariables = named(/^setenvif/).flatMap(({ words }) =>
    ADDRESS_TEST.test(words[0] ?? '') ? words.slice(2).map((word) => word.replace(/=.*/, '')) : [],
  );
  const maySet = (variable: string): boolean => !addressVariables.includes(variable);
  const isGranted = (): boolean => grantOf({ name: 'requireany', words: [], body: requirements }, maySet) === true;
  return {
    ...above,
    ...(requirements.length > 0 && { isGranted: isGranted() }),
    ...(hostRules.length > 0 && judgeHosts(hostRules, maySet)),
    ...(rewrites.length > 0 && { forbidden: forbiddenBy(rewrites) }),
  };
}

function parse(text: string): Directive[] {
  const open: Directive[][] = [[]];
  for (const line of text
    .toLowerCase()
    .replace(/\\\r?\n/g, '')
    .split(/\r\n?|\n/)) {
    const [, sign, inner = ''] = /^(<\/?|#)?(.*?)>?$/s.exec(line.trim()) ?? [];
    const [name, ...words] = (inner.match(/"[^"]*"|\S+/g) ?? []).map((word) => word.replace(/^["']|["']$/g, ''));
    if (!name || sign === '#') continue;
    if (sign === '</') {
      if (open.length > 1) open.pop();
      continue;
    }
    const body = sign ? [] : undefined;
    open.at(-1)?.push({ name, words, body });
    if (body) open.push(body);
  }
  return open[0] as Directive[];
}

/** Leaves out the sections that do not apply, and opens those that do. */
function inForce(directives: Directive[]): Directive[] {
  let isElseOpen = false;
  return directives.flatMap((directive): Directive[] => {
    const { name, words, body } = directive;
    if (!body) return [directive];
    if (name.startsWith('require')) return [{ name, words, body: inForce(body) }];
    const condition = words.join(' ');
    const holds = SECTION_TESTS.get(name)?.(condition) ?? false;
    const applies = name.startsWith('else') ? isElseOpen && holds : holds;
    if (name === 'if' || name === 'elseif')
      isElseOpen = (name === 'if' || isElseOpen) && !holds && ADDRESS_TEST.test(condition);
    return applies ? inForce(body) : [];
  });
}

/** An outsider has none of the addresses that a file names. */
const holdsForOutsiders = (condition: string): boolean => ADDRESS_TEST.test(condition) && NEGATION.test(condition);

const SECTION_TESTS = new Map<string, (condition: string) => boolean>([
  ['ifmodule', (module) => !module.startsWith('!')],
  ['ifdefine', (name) => name.startsWith('!')],
  ['ifversion', (test) => /^(>|!\s*<|=*\s*2\.4)/.test(test)],
  ['limit', (methods) => /\bget\b/.test(methods)],
  ['limitexcept', (methods) => !/\bget\b/.test(methods)],
  ['if', holdsForOutsiders],
  ['elseif', holdsForOutsiders],
  ['else', () => true],
]);

function grantOf({ name, words, body }: Directive, maySet: (variable: string) => boolean): Grant {
  if (body) {
    const grants = body.filter((each) => each.name.startsWith('require')).map((each) => grantOf(each, maySet));
    if (name === 'requirenone') return grants.includes(true) ? false : undefined;
    const decisive = name === 'requireany';
    return grants.includes(decisive) ? decisive : grants.find((grant) => grant !== undefined);
  }
  const isNegated = words[0] === 'not';
  const [kind, ...values] = words.slice(Number(isNegated));
  const expression = values.join(' ');
  // `Require not env bad_bot` shuts out only some.
  let matches = false;
  if (kind === 'all') matches = values[0] === 'granted';
  else if (kind === 'method') matches = values.includes('get');
  else if (kind === 'env') matches = !isNegated && values.some(maySet);
  else if (kind === 'expr') matches = ADDRESS_TEST.test(expression) ? NEGATION.test(expression) : !isNegated;
  if (!isNegated) return matches;
  return matches ? false : undefined;
}

function judgeHosts(directives: Directive[], maySet: (variable: string) => boolean): AccessRules {
  const wordsOf = (name: string): string[] => directives.flatMap((each) => (each.name === name ? each.words : []));
  const isEverybody = (word: string): boolean => word === 'all' || (word.startsWith('env=!') && !maySet(word.slice(5)));
  const isDenied = wordsOf('deny').some(isEverybody);
  const isAdmitted = wordsOf('allow').some(
    (word) => isEverybody(word) || (word.startsWith('env=') && maySet(word.slice(4))),
  );
  const deniesLast = /^(allow|mutual)/.test(wordsOf('order').at(-1) ?? '');
  return {
    isAllowed: deniesLast ? isAdmitted && !isDenied : isAdmitted || !isDenied,
    needsOnlyOne: wordsOf('satisfy').at(-1) === 'any',
  };
}

function forbiddenBy(directives: Directive[]): string[] {
  const forbidden: string[] = [];
  let conditions: string[] = [];
  for (const { name, words } of directives) {
    if (name === 'rewritecond') conditions.push(words.join(' '));
    if (name !== 'rewriterule') continue;
    const [pattern = '', , flags = ''] = words;
    const tests = conditions.filter((condition) => !SPARES_A_FILE.test(condition));
    conditions = [];
    if (!TURNS_AWAY.test(flags) || tests.length === 0 || !tests.every(holdsForOutsiders)) continue;
    if (ANY_PATH.test(pattern)) forbidden.push('');
    const folders = NAMED_FOLDERS.exec(pattern)?.[1]?.split('|') ?? [];
    forbidden.push(...folders.map((folder) => folder.replace(/\/?$/, '/')));
  }
  return forbidden;
}
