import { attributeOf, type Element } from './html-tree.ts';

/**
 * What an element says that it is. `apart` is surroundings wherever it stands, and `note` is main content.
 * The others depend on where they stand and what they hold.
 */
export type Role =
  | 'main'
  | 'article'
  | 'section'
  | 'title'
  | 'subtitle'
  | 'note'
  | 'apart'
  | 'menu'
  | 'steps'
  | 'header'
  | 'footer'
  | 'aside'
  | 'sidebar'
  | 'consent'
  | 'noscript';

const byName = (names: Partial<Record<Role, string>>): Map<string, Role> =>
  new Map(Object.entries(names).flatMap(([role, list]) => list.split(' ').map((name) => [name, role as Role])));

const TAGS = byName({
  main: 'main',
  article: 'article',
  section: 'section',
  title: 'h1',
  subtitle: 'h2',
  apart: 'nav search',
  header: 'header',
  footer: 'footer',
  aside: 'aside',
  consent: 'dialog',
  noscript: 'noscript',
});
const ARIA_ROLES = byName({
  main: 'main',
  article: 'article',
  note: 'note doc-footnote doc-endnotes doc-bibliography',
  apart: 'navigation search menubar',
  menu: 'menu',
  header: 'banner',
  footer: 'contentinfo',
  aside: 'complementary',
  consent: 'dialog alertdialog',
});

const PLACE =
  '(?:site|page|global|main|primary|secondary|top|bottom|left|right|side|sub|mobile|header|footer|doc|docs)';
const WRAPPER =
  '(?:wrap|wrapper|container|area|bar|box|panel|links|list|left|right|top|bottom|main|primary|(?:row)?\\d+)';
const around = (words: string): RegExp => new RegExp(`^${PLACE}?(?:${words})${WRAPPER}?$`);

/** For a whole class or id, in small letters and without `-` and `_`: `has-sidebar` is no sidebar. The first match counts. */
const NAMES: [RegExp, Role | undefined][] = [
  // Layouts have names such as `content left-sidebar`.
  [/^(?:site|main|page)?content$/, undefined],
  [/^(?:footnotes?|endnotes|headertitle)$/, 'note'],
  [
    /^(?:nav(?:header|footer|path)|sphinxsidebar|titlearea|mw(?:editsection|navigation|jumplink)|printfooter|rstversions|commentrespond)$/,
    'apart',
  ],
  [/skip(?:link|nav|to(?:main|content|maincontent))s?$/, 'apart'],
  [
    /(?:cookies?|consent|gdpr)(?:banner|bar|notice|consent|popup|modal|dialog|law|message|warning|alert|overlay)|^(?:onetrust|ccwindow)/,
    'consent',
  ],
  [around('nav|navigation|navbar|menu|breadcrumbs?|pagination|pager|prevnext'), 'menu'],
  [around('header|masthead'), 'header'],
  [around('footer|colophon'), 'footer'],
  [around('sidebar|widgetarea'), 'sidebar'],
];
/** On any other, such as a table's row or a heading, a name like `header` means something else. */
const NAMED_TAGS = new Set('div span p ul ol a table td form center section aside header footer address'.split(' '));

const SECTION_CLASS = /\b(?:section|sect\d|refsect\d|chapter)\b/;

/** Classes repeat, in a page and from page to page. */
const rolesByNames = new Map<string, Role | null>();
const REMEMBERED_NAMES = 10_000;
const REMEMBERED_LENGTH = 200;

export function roleOf(element: Element): Role | undefined {
  const tag = element.tagName;
  const byTag = TAGS.get(tag);
  if (element.attrs.length === 0) return byTag;
  const attribute = attributeOf(element, 'role');
  const declared = attribute === undefined ? undefined : ARIA_ROLES.get(attribute.trim().toLowerCase());
  const role = declared ?? byTag;
  if (role === 'main') return attributeOf(element, 'hidden') === undefined ? role : undefined;
  if (role === 'apart' || !NAMED_TAGS.has(tag)) return role;
  const classes = attributeOf(element, 'class');
  const id = attributeOf(element, 'id');
  // A section's id is made from its heading, which may well be "Navigation".
  const isNamedById = id !== undefined && tag !== 'section' && !SECTION_CLASS.test(classes ?? '');
  const named = roleOfClasses(classes) ?? (isNamedById ? roleNamed(id) : undefined);
  if (tag === 'a' || tag === 'span' || role === 'note') return named === 'apart' ? named : role;
  if (named === 'header' && (tag === 'td' || tag === 'p')) return role;
  return named === 'menu' && role && role !== 'section' ? role : (named ?? role);
}

function roleNamed(names: string | undefined): Role | undefined {
  if (!names) return undefined;
  const list = names.toLowerCase().replace(/[-_]/g, '').split(/\s+/);
  return NAMES.find(([pattern]) => list.some((name) => pattern.test(name)))?.[1];
}

function roleOfClasses(names = ''): Role | undefined {
  let role = rolesByNames.get(names);
  if (role === undefined) {
    role = roleNamed(names) ?? null;
    if (rolesByNames.size >= REMEMBERED_NAMES) rolesByNames.clear();
    // A copy, since a piece of a page would keep all of it in memory.
    if (names.length <= REMEMBERED_LENGTH) rolesByNames.set(structuredClone(names), role);
  }
  return role ?? undefined;
}
