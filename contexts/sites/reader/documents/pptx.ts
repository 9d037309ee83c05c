import { escapeXml } from '../../../common/escape-xml.ts';
import { addressOf, OfficeFile, type Relation, relationsPartOf } from './office-file.ts';
import {
  type Converted,
  type DocumentFile,
  element,
  link,
  NoPage,
  numbered,
  type Paragraph,
  picture,
  tableRow,
  withLists,
} from './simple-html.ts';
import type { XmlElement } from './xml.ts';

const TITLES = ['title', 'ctrTitle'];
/** A slide's number and date, which change with no edit of its words. */
const AUTOMATIC = ['sldNum', 'dt'];
/** Placeholders whose paragraphs have bullets unless they say otherwise. */
const OUTLINES = ['body', 'obj'];

/** What an audience sees: no hidden slides or shapes, no speaker's notes and no comments. */
export function convertPptx({ bytes }: DocumentFile): Converted {
  const file = new OfficeFile(bytes);
  const main = file.mainPart();
  const [presentation, relations] = [file.required(main), file.relationsOf(main)];
  if (presentation.name !== 'presentation') throw new TypeError('It is no presentation.');
  const parts =
    presentation.child('sldIdLst')?.elements.map((id) => relations.get(id.attribute('id'))?.target ?? '') ?? [];
  file.unzip([...parts, ...parts.map(relationsPartOf)]);
  const slides = parts.map((part) => new Slide(file, part, presentation.child('sldSz')));
  const body = slides.map(({ html }, index) => numbered(index + 1, html)).join('');
  if (!body && slides.some(({ hasPictures }) => hasPictures)) throw new NoPage('scanned');
  const properties = file.properties();
  return { ...properties, language: properties.language || slides.find(({ language }) => language)?.language, body };
}

class Slide {
  readonly html: string;
  readonly hasPictures: boolean;
  language?: string;
  readonly #file: OfficeFile;
  readonly #relations: Map<unknown, Relation>;

  constructor(file: OfficeFile, part: string, size?: XmlElement) {
    const slide = file.required(part);
    this.#file = file;
    this.#relations = file.relationsOf(part);
    const isShown = slide.attribute('show') === undefined || slide.is('show');
    const shapes =
      (isShown && slide.child('cSld', 'spTree')?.elements.filter((shape) => !liesOutside(shape, size))) || [];
    const isTitle = (shape: XmlElement): boolean => TITLES.includes(roleOf(shape));
    const inOrder = [...shapes.filter(isTitle), ...shapes.filter((shape) => !isTitle(shape))];
    this.html = inOrder.map((shape) => this.#shape(shape)).join('');
    this.hasPictures = shapes.some(({ name }) => name === 'pic');
  }

  #shape(shape: XmlElement): string {
    const traits = shape.elements[0]?.child('cNvPr');
    if (traits?.is('hidden')) return '';
    switch (shape.name) {
      case 'pic':
        return picture(traits?.attribute('descr'));
      case 'sp':
        return this.#textBox(shape.child('txBody'), roleOf(shape));
      case 'tbl': {
        const cellsOf = (row: XmlElement): string[] =>
          row.all('tc').map((cell) => (cell.is('hMerge') || cell.is('vMerge') ? '' : this.#textBox(cell)));
        return element('table', shape.all('tr').map(cellsOf).map(tableRow).join(''));
      }
      case 'relIds':
        return this.#textBox(this.#file.optional(this.#relations.get(shape.attribute('dm'))?.target));
      case 'AlternateContent':
        return shape.elements[0] ? this.#shape(shape.elements[0]) : '';
      default:
        return shape.elements.map((child) => this.#shape(child)).join('');
    }
  }

  #textBox(box: XmlElement | undefined, role = ''): string {
    if (!box || AUTOMATIC.includes(role)) return '';
    const lines = box.all('p').map((paragraph) => ({ style: paragraph.child('pPr'), html: this.#runs(paragraph) }));
    if (TITLES.includes(role)) return element('h2', lines.map(({ html }) => html).join(' '));
    const paragraphs = lines.flatMap(({ style, html }): Paragraph[] => {
      if (!html.trim()) return [];
      const hasBullet = style?.child('buChar') || (OUTLINES.includes(role) && !style?.child('buNone'));
      const list = style?.child('buAutoNum') ? 'ol' : hasBullet ? 'ul' : undefined;
      return [{ html: list ? html : element('p', html), list, depth: Number(style?.attribute('lvl') ?? 0) }];
    });
    return withLists(paragraphs);
  }

  #runs(paragraph: XmlElement): string {
    const runs = paragraph.elements.map((run) => {
      if (run.name === 'br') return '<br>';
      if (run.name === 'fld' && /^(slidenum|datetime)/.test(run.attribute('type') ?? '')) return '';
      const style = run.child('rPr');
      this.language ??= style?.attribute('lang');
      return link(addressOf(style?.child('hlinkClick'), this.#relations), escapeXml(run.child('t')?.text ?? ''));
    });
    return runs.join('');
  }
}

/** Empty for a shape that fills no placeholder. */
function roleOf(shape: XmlElement): string {
  const placeholder = shape.child('nvSpPr', 'nvPr', 'ph');
  return placeholder ? (placeholder.attribute('type') ?? 'obj') : '';
}

/** Authors park drafts and reminders beside the slide. */
function liesOutside(shape: XmlElement, slideSize?: XmlElement): boolean {
  const frame = shape.child('xfrm') ?? shape.child('spPr', 'xfrm') ?? shape.child('grpSpPr', 'xfrm');
  if (frame?.attribute('rot')) return false;
  return ['x', 'y'].some((axis) => {
    const start = Number(frame?.child('off')?.attribute(axis));
    const length = Number(frame?.child('ext')?.attribute(`c${axis}`));
    return start + length < 0 || start > Number(slideSize?.attribute(`c${axis}`));
  });
}
