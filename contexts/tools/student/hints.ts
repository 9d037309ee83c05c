import type { ErrorRecord } from '../../../lib/error-record.ts';

/** The engines' own errors that a beginner meets first, in the words of both, with the likely cause. */
const HINTS: [error: RegExp, hint: string][] = [
  [
    /^ReferenceError: '?(fetch|process|require|Buffer|window|document|XMLHttpRequest|WebSocket)'? is not defined/,
    'An aglet reaches the world only through this.getAgletContext().',
  ],
  [
    /^TypeError: .*not a function$/,
    "Is the name misspelt, or is an await missing before the value that it is called on? A proxy has none of its aglet's methods: send a message.",
  ],
  [
    /parent class must be constructor$|Class extends value undefined/,
    "Is the base class misspelt, or imported without braces? Write: import { Aglet } from 'aglets';",
  ],
];

const UNDEFINED_ON_LOADING = /^Loading it failed: TypeError: cannot (read|destructure|convert).*undefined/i;
const CONSTRUCTOR_HINT = 'Does its constructor expect an argument? It gets none: use onCreation(init).';

/** The text of a failure, with a hint if there is one for its error. */
export function withHint(text: string, error: ErrorRecord | undefined): string {
  if (UNDEFINED_ON_LOADING.test(text)) return `${text}. ${CONSTRUCTOR_HINT}`;
  const hint = error && HINTS.find(([pattern]) => pattern.test(`${error.name}: ${error.message}`))?.[1];
  return hint ? `${text}. ${hint}` : text;
}
