import { createRequire } from 'node:module';
import { decodeHTML, decodeHTMLAttribute } from 'entities/decode';
import { html, type Token } from 'parse5';
import { boundedTree, type Element, type ParentNode, parseHtml } from './html-tree.ts';

const SERVER_SIDE_CODE = /<\?(php\s|=)/i;
const EMPTY_ELEMENT = /<([a-z][\w:-]*)(?:\s(?:[^<>"']|"[^<"]*"|'[^<']*')*)?\/>/gi;
const CDATA = /<!\[CDATA\[(.*?)(\]\]>|$)/gs;
/** The XML parser would end the doctype at the first declaration inside it. */
const INTERNAL_SUBSET = /^([^[]{0,2000}<!DOCTYPE[^[>]{0,500})\[.*?\]\s*>/s;

class IllFormed extends Error {}

/** As XML. A page that is not well formed, or holds PHP, is read as HTML in which `<script/>` and CDATA mean what they do in XML. */
export function parseXhtml(source: string): ParentNode {
  try {
    if (!SERVER_SIDE_CODE.test(source)) return parseXml(source.replace(INTERNAL_SUBSET, '$1>'));
  } catch (error) {
    if (!(error instanceof IllFormed)) throw error;
  }
  const escaped = (section: string, text: string, end: string): string =>
    end ? text.replaceAll('&', '&amp;').replace(/<(?!\?)/g, '&lt;') : section;
  return parseHtml(source.replace(CDATA, escaped).replace(EMPTY_ELEMENT, '$&</$1>'));
}

/** Gives the kind of tree that the HTML parser does. */
function parseXml(xml: string): ParentNode {
  // Only now, since loading it would add to the first read of every site.
  const { Parser }: typeof import('htmlparser2') = createRequire(import.meta.url)('htmlparser2');
  const tree = boundedTree();
  const document = tree.createDocument();
  const open: Element[] = [];
  const prefixes = new Map<string, html.NS>();
  let isInCdata = false;
  let openedAt = -1;
  const parser = new Parser(
    {
      onopentag(name, attributes) {
        const parent = open.at(-1);
        const [localName, namespace] = resolve(name, attributes, prefixes, parent);
        const element = tree.createElement(localName, namespace, Object.entries(attributes).map(attributeFrom));
        tree.appendChild(parent ?? document, element);
        tree.onItemPush?.(element);
        open.push(element);
        openedAt = parser.endIndex;
      },
      onclosetag(_name, isImplied) {
        const isEmptyElement = parser.endIndex === openedAt && xml[openedAt - 1] === '/';
        if (isImplied && !isEmptyElement) throw new IllFormed();
        openedAt = -1;
        tree.onItemPop?.(open.pop() as Element, document);
      },
      ontext(text) {
        const parent = open.at(-1);
        // XHTML's doctypes define HTML's names for characters.
        if (parent) tree.insertText(parent, isInCdata ? text : decodeHTML(text));
        else if (text.trim()) throw new IllFormed();
      },
      oncdatastart() {
        isInCdata = true;
      },
      oncdataend() {
        isInCdata = false;
      },
    },
    { xmlMode: true, decodeEntities: false, lowerCaseTags: true, lowerCaseAttributeNames: true },
  );
  parser.end(xml);
  return document;
}

/** Tells HTML from SVG, whose `title` is not the page's. `prefixes` gathers those that stand for either. */
function resolve(
  name: string,
  attributes: Record<string, string>,
  prefixes: Map<string, html.NS>,
  parent?: Element,
): [localName: string, namespace: html.NS] {
  for (const [key, value] of Object.entries(attributes)) {
    if (key.startsWith('xmlns:') && (value === html.NS.HTML || value === html.NS.SVG))
      prefixes.set(key.slice(6), value);
  }
  const colon = name.indexOf(':');
  const declared = colon > 0 ? prefixes.get(name.slice(0, colon)) : undefined;
  if (declared) return [name.slice(colon + 1), declared];
  const isInDrawing = parent?.namespaceURI === html.NS.SVG && parent.tagName !== 'foreignobject';
  return [name, name === 'svg' || isInDrawing ? html.NS.SVG : html.NS.HTML];
}

function attributeFrom([name, value]: [string, string]): Token.Attribute {
  return { name: name === 'xlink:href' ? 'href' : name, value: decodeHTMLAttribute(value) };
}
