/** A unit of search, and the part of the original text that it stands for. */
export interface Word {
  /** Folded: letters, digits and marks, a name such as `c++`, or else `PAUSE`. */
  term: string;
  start: number;
  end: number;
}

/**
 * Scripts in which spaces do not mark off words (in Korean, a word runs into its particles). Each of their characters
 * is a term and a typed word is a phrase, which finds it anywhere without a dictionary.
 */
const UNSPACED = ['Han', 'Hiragana', 'Katakana', 'Hangul', 'Thai', 'Lao', 'Khmer', 'Myanmar']
  .map((script) => String.raw`\p{Script=${script}}`)
  .concat('ーｰ')
  .join('');

const STARTS_UNSPACED = new RegExp(`^[${UNSPACED}]`, 'u');

/** Marks, and the characters that compose like them: half-width voicing signs, and Hangul vowels and finals. */
const JOINING = String.raw`[\p{M}\uFF9E\uFF9F\u1160-\u11FF]`;
const LETTER_OR_DIGIT = String.raw`[\p{L}\p{N}]`;

/** The term for punctuation between unspaced clauses. Without it, 東京 would be found in 関東、京都. */
const PAUSE = '。';
const CLOSERS = '」』）》”’';
const OPENERS = '「『（《“‘';
const CLAUSE_END = `[${CLOSERS}]?[。｡、､，．！？；：,.!?;:][${CLOSERS}${OPENERS}！？!?]{0,3}`;

/** C++, C#, F#, g++. After a longer word, as in `count++`, the signs are punctuation. */
export const SIGNED_NAME = String.raw`[A-Za-z](?:\+\+(?![A-Za-z+])|#(?![\w#]))`;

/** The repeats are bounded, because an endless word would overflow the stack of the regular expression engine. */
const WORD = new RegExp(
  `(?=${LETTER_OR_DIGIT})(?:${SIGNED_NAME}|[${UNSPACED}]${JOINING}{0,8}|(?:(?![${UNSPACED}])${LETTER_OR_DIGIT}|[\\p{M}\\p{Join_Control}]){1,1000})` +
    `|(?<=[${UNSPACED}])(${CLAUSE_END})(?=[${UNSPACED}])`,
  'gu',
);

/**
 * Accents, Hebrew and Arabic vowel points, variation selectors, and the joiners that shape Persian and Indic words.
 * So is the stroke that stretches an Arabic word. Other marks, such as Indic vowels and that of й, spell words.
 */
const OPTIONAL_MARKS =
  /(?=\p{M})(?!(?<=и)\u0306)[\u0300-\u036F\u0591-\u05C7\u064B-\u065F\u0670\p{Variation_Selector}]|[\p{Join_Control}\u0640]/gu;

/** Letters that Unicode does not decompose, as people type them without the right keyboard. */
const PLAIN_SPELLINGS: Record<string, string> = {
  ß: 'ss',
  æ: 'ae',
  œ: 'oe',
  ø: 'o',
  ł: 'l',
  đ: 'd',
  ħ: 'h',
  ı: 'i',
  ς: 'σ',
  // Arabic and Persian keyboards differ in these, and so do writers of one language.
  ى: 'ي',
  ی: 'ي',
  ک: 'ك',
  ة: 'ه',
  ە: 'ه',
  ٱ: 'ا',
  ...Object.fromEntries([...'٠١٢٣٤٥٦٧٨٩۰۱۲۳۴۵۶۷۸۹'].map((digit, place) => [digit, String(place % 10)])),
};
const RESPELT_LETTERS = new RegExp(`[${Object.keys(PLAIN_SPELLINGS).join('')}]`, 'g');

/** Words with nothing to fold but their case: ASCII, and the everyday kana, ideographs and Hangul syllables. */
const PLAIN_WORD = /^(?:[A-Za-z0-9]+|[ぁ-ゖァ-ヺ\u4E00-\u9FFF가-힣])$/;

/** The one definition of a word, shared by the index, queries and snippets. */
export function wordsOf(text: string): Word[] {
  const words: Word[] = [];
  // Not `matchAll`, which copies the expression first. That takes longer than reading a word.
  for (let match = WORD.exec(text); match; match = WORD.exec(text)) {
    const word = match[0];
    const start = match.index;
    const end = start + word.length;
    if (match[1]) words.push({ term: PAUSE, start, end });
    else if (PLAIN_WORD.test(word)) words.push({ term: word.toLowerCase(), start, end });
    // Folding can make several terms of one character, such as ½.
    else for (const term of fold(word).match(WORD) ?? []) words.push({ term, start, end });
    WORD.lastIndex = end;
  }
  return words;
}

export function termsOf(text: string): string[] {
  return wordsOf(text).map(({ term }) => term);
}

/** Whether a term is of a script in which a word is a run of terms. */
export function isUnspaced(term: string): boolean {
  return STARTS_UNSPACED.test(term);
}

let segmenter: Intl.Segmenter | undefined;

/** Unspaced text, cut into words by a dictionary. Its punctuation comes as pieces too. */
export function segmentsOf(text: string): string[] {
  segmenter ??= new Intl.Segmenter('und', { granularity: 'word' });
  return Array.from(segmenter.segment(text), ({ segment }) => segment);
}

export function fold(word: string): string {
  return word
    .normalize('NFKD')
    .toLowerCase()
    .replace(OPTIONAL_MARKS, '')
    .replace(RESPELT_LETTERS, (letter) => PLAIN_SPELLINGS[letter] ?? letter)
    .normalize('NFC');
}
