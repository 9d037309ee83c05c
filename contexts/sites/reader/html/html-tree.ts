import { type DefaultTreeAdapterMap, Parser, defaultTreeAdapter as tree } from 'parse5';
import { ELEMENT_LIMIT, NESTING_LIMIT } from '../../basics/limits.ts';
import { SiteError } from '../../basics/site-error.ts';
import { type PlainAttribute, QuickTokenizer } from './html-tokenizer.ts';

export type Node = DefaultTreeAdapterMap['node'];
export type ParentNode = DefaultTreeAdapterMap['parentNode'];
export type Element = DefaultTreeAdapterMap['element'];

/** Parses as a browser without scripts does, and gives up as soon as the tree passes a limit. */
export function parseHtml(html: string, attributes: PlainAttribute[] = []): ParentNode {
  const parser = new Parser({ treeAdapter: boundedTree(), scriptingEnabled: false });
  const tokenizer = new QuickTokenizer(parser.options, parser);
  parser.tokenizer = tokenizer;
  tokenizer.read(html, attributes);
  return parser.document;
}

// One adapter serves all trees, since new functions for each page would undo the compiler's work on the parser.
const built = { depth: 0, elements: 0 };
const adapter: typeof tree = {
  ...tree,
  createElement(name, namespace, attributes) {
    if (++built.elements > ELEMENT_LIMIT) throw new SiteError(`it has more than ${ELEMENT_LIMIT} elements`);
    return tree.createElement(name, namespace, attributes);
  },
  onItemPush() {
    if (++built.depth > NESTING_LIMIT) throw new SiteError(`its elements are nested more than ${NESTING_LIMIT} deep`);
  },
  onItemPop() {
    built.depth--;
  },
};

/** Builds one tree, until the next call, and throws when that passes a limit. */
export function boundedTree(): typeof tree {
  built.depth = built.elements = 0;
  return adapter;
}

export function attributeOf(element: Element, name: string): string | undefined {
  return element.attrs.find((attribute) => attribute.name === name)?.value;
}

export function childrenOf(node: Node): Node[] {
  return 'childNodes' in node ? node.childNodes : [];
}

export function textOf(node: Node): string {
  return tree.isTextNode(node) ? node.value : childrenOf(node).map(textOf).join('');
}
