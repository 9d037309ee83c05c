import { compile, type Options } from 'css-select';
import { defaultTreeAdapter as tree } from 'parse5';
import { SiteError } from '../../basics/site-error.ts';
import { attributeOf, childrenOf, type Element, type Node, textOf } from './html-tree.ts';

export type ElementTest = (element: Element) => boolean;

/** Lets css-select work on parse5's own tree, which is quicker to build than the one that it expects. */
const adapter: Options<Node, Element>['adapter'] = {
  isTag: tree.isElementNode,
  getName: (element) => element.tagName.toLowerCase(),
  getAttributeValue: attributeOf,
  hasAttrib: (element, name) => attributeOf(element, name) !== undefined,
  getChildren: childrenOf,
  getParent: (element) => element.parentNode,
  getSiblings: (node) => ('parentNode' in node && node.parentNode ? node.parentNode.childNodes : [node]),
  getText: textOf,
  // Only searches from several starting points use this.
  removeSubsets: (nodes) => nodes,
};

/** A test for elements that match any of `selectors`. Throws, naming it, on one that is not valid. */
export function compileSelectors(selectors: string[]): ElementTest {
  const tests = selectors.map((selector): ElementTest => {
    try {
      // css-select would take these to match nothing, or to end in `*`.
      if (/^\s*$|(?<!\\)[>+~]\s*$/.test(selector)) throw new Error('It is incomplete');
      return compile(selector, { adapter, relativeSelector: false });
    } catch (error) {
      const fault = (error as Error).message.trim();
      throw new SiteError(`"${selector}" is not a usable CSS selector: ${fault}. Give one such as "footer .date".`);
    }
  });
  return (element) => tests.length > 0 && tests.some((test) => test(element));
}
