import type { Span } from '../structure/blocks.ts';

// Writes spans as CommonMark with GitHub's extensions. Whatever a page says must come back from a parser as text.

/** A longer address is left out, so that a link always fits in a section. */
const LONGEST_LINK = 1000;

/** What may be markup anywhere. An underscore within a word is none, and names in manuals are full of them. */
const MARKUP = /[\\`*[\]~]|<(?![ =])|&(?=#?\w+;)|_+|:(?=\/\/)|(?<=www)\.|(?<=[\w.+-])@(?=[\w.-])/gi;
/** What may start a block, or underline the line before. */
const BLOCK_START = /^(?:[#>+=|-]|:(?=-)|\d+[.)](?= |$))/;
const ENDS_IN_WORD = /[\p{L}\p{N}]$/u;
const STARTS_WITH_WORD = /^[\p{L}\p{N}]/u;
/** Parsers disagree on which other characters are punctuation. */
const PARTING = /^[ !"'(),./:;?[\]-]?$/;
const SHOWN_STYLES = ['link', 'isCode', 'isEmphasis', 'isStrong'] as const;

/** Spans without line breaks, as a line that stands alone. */
export function lineOf(spans: Span[]): string {
  return inlineOf(spans).replace(BLOCK_START, (start) => `${start.slice(0, -1)}\\${start.at(-1)}`);
}

export function headingOf(spans: Span[], level: number): string {
  return `${'#'.repeat(level)} ${inlineOf(spans).replace(/(?<=^| )#(?=#*$)/, '\\#')}`;
}

export function cellOf(spans: Span[]): string {
  // In a cell's code, no spelling of a backslash before a bar means the same to all parsers.
  const isAmbiguous = wordsOf(spans).includes('\\|');
  return inlineOf(isAmbiguous ? spans.map((span) => ({ ...span, isCode: undefined })) : spans).replaceAll('|', '\\|');
}

/** The spans between line breaks. Lines with nothing in them are left out. */
export function splitAtBreaks(spans: Span[]): Span[][] {
  const lines: Span[][] = [[]];
  for (const span of spans) {
    for (const [index, text] of span.text.split('\n').entries()) {
      if (index > 0) lines.push([]);
      if (text) lines.at(-1)?.push(text === span.text ? span : { ...span, text });
    }
  }
  return lines.filter((line) => line.some(({ text }) => text.trim()));
}

export function wordsOf(spans: Span[]): string {
  return spans.map(({ text }) => text).join('');
}

/** Without control characters, which would steer a terminal or end a line. Tabs and line feeds stay. */
export function printable(text: string): string {
  return text.replace(/\r\n?|[\u2028\u2029]/g, '\n').replace(/[^\P{Cc}\t\n]|\p{Cs}/gu, '\ufffd');
}

/** Backticks that the code cannot close. */
export function fenceFor(code: string, shortest: number): string {
  const longest = (code.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 0);
  return '`'.repeat(Math.max(shortest, longest + 1));
}

function inlineOf(spans: Span[]): string {
  const parts: string[] = [];
  for (const run of runsOf(merged(spans), (one, other) => one.link === other.link)) {
    const { link } = run[0] as Span;
    if (link) parts.push((parts.pop() ?? '').replace(/!$/, '\\!'));
    parts.push(link ? linkOf(run, link) : styled(run));
  }
  return parts.join('').trim();
}

function linkOf(spans: Span[], link: string): string {
  if (wordsOf(spans) === link && !/[\\&%]|xn--/.test(link)) return `<${link}>`;
  // Even within code, "]:" may make this a link's definition, and some parsers lose their way at a backtick.
  const label = styled(spans.map((span) => (/\]:|`/.test(span.text) ? { ...span, isCode: undefined } : span)));
  return label.trim() ? `[${label}](${link})` : label;
}

/** A link's address as Markdown writes it, if it can be used. */
function targetOf(link = ''): string | undefined {
  if (!/^https?:\/\//.test(link)) return undefined;
  const target = printable(link)
    .replace(/[\s<>|`]/g, encodeURIComponent)
    .replace(/[\\()]|&(?=#?\w+;)/g, '\\$&');
  return target.length <= LONGEST_LINK ? target : undefined;
}

/** With only the styles that Markdown shows, and joined where they are then alike. */
function merged(spans: Span[]): Span[] {
  const result: Span[] = [];
  for (const { text, link, isImage, isCode, isEmphasis, isStrong, isDefinition } of spans) {
    // Emphasis would cut a signature into many bits of code.
    const isProse = !isImage && !isCode;
    const span: Span = {
      text: printable(text).replace(/\s{2,}|[^\S ]/g, ' '),
      link: targetOf(link),
      isImage,
      isCode: isImage ? undefined : isCode,
      isEmphasis: isProse ? (isEmphasis ?? isDefinition) : undefined,
      isStrong: isProse ? isStrong : undefined,
    };
    const last = result.at(-1);
    if (last && !last.isImage && !isImage && SHOWN_STYLES.every((key) => last[key] === span[key]))
      last.text += span.text;
    else result.push(span);
  }
  return result;
}

/** Emphasis is left out where a parser might not see it, since it would then show as stars. */
function styled(spans: Span[]): string {
  const parts: string[] = [];
  // It is escaped as a whole, since markup may form across spans.
  let plain = '';
  const add = (markup: string): void => {
    parts.push(escaped(plain), markup);
    plain = '';
  };
  for (const [index, span] of spans.entries()) {
    const { text, isImage, isCode, isEmphasis, isStrong } = span;
    const words = text.trim();
    if (!words || !(isImage || isCode || isEmphasis || isStrong)) {
      plain += text;
      continue;
    }
    const [lead, trail] = [text.startsWith(' ') ? ' ' : '', text.endsWith(' ') ? ' ' : ''];
    const stars = (isStrong ? '**' : '') + (isEmphasis ? '*' : '');
    plain += lead;
    if (isImage) add(`![${escaped(words)}]()`);
    else if (isCode) add(codeOf(words));
    else if (canStress(plain || (parts.at(-1) ?? ''), words, trail || beginningOf(spans[index + 1])))
      add(stars + escaped(words) + stars);
    else plain += words;
    plain += trail;
  }
  return parts.join('') + escaped(plain);
}

function beginningOf(span: Span | undefined): string {
  return span?.isCode || span?.isImage ? '`' : (span?.text ?? '');
}

function canStress(before: string, words: string, after: string): boolean {
  const [last, next] = [before.slice(-1), after.slice(0, 1)];
  const opens = PARTING.test(last) || (ENDS_IN_WORD.test(last) && STARTS_WITH_WORD.test(words));
  const closes = PARTING.test(next) || (STARTS_WITH_WORD.test(next) && ENDS_IN_WORD.test(words.slice(-2)));
  // Chinese and Japanese have no spaces, and punctuation of their own.
  return (opens || /[、。，：；（「]/.test(last)) && (closes || /[、。，：；）」]/.test(next));
}

function codeOf(code: string): string {
  const [fence, padding] = [fenceFor(code, 1), /^`|`$/.test(code) ? ' ' : ''];
  return fence + padding + code + padding + fence;
}

function escaped(text: string): string {
  return text.replace(MARKUP, (sign, at: number) => {
    const end = at + sign.length;
    const isInWord =
      sign[0] === '_' && ENDS_IN_WORD.test(text.charAt(at - 1)) && STARTS_WITH_WORD.test(text.charAt(end));
    return isInWord ? sign : sign.replace(/./g, '\\$&');
  });
}

/** Neighbours that belong together. */
export function runsOf<Item>(items: Item[], areAlike: (one: Item, other: Item) => boolean): Item[][] {
  const runs: Item[][] = [];
  for (const [index, item] of items.entries()) {
    if (index > 0 && areAlike(items[index - 1] as Item, item)) runs.at(-1)?.push(item);
    else runs.push([item]);
  }
  return runs;
}
