import { registerBuiltInClass } from '../../../../../lib/class-registry.ts';
import { define } from './define.ts';

const CODES: Record<string, number> = {
  TypeMismatchError: 17,
  AbortError: 20,
  QuotaExceededError: 22,
  TimeoutError: 23,
};

/** The reason of an aborted signal. It is not loaded on first use, since one may arrive in a message. */
export class DOMException extends Error {
  constructor(message = '', name: string | { name?: string; cause?: unknown } = 'Error') {
    super(message, typeof name === 'object' ? name : undefined);
    define(this, { name: typeof name === 'object' ? (name.name ?? 'Error') : String(name) });
  }

  get code(): number {
    return CODES[this.name] ?? 0;
  }
}

registerBuiltInClass(DOMException, 'DOMException');
