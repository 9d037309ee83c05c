import type { Serialized } from '../host-link.ts';

/** A value as `AgletContext.compress` gives it. Keep it in a field, or send it in a message. */
export interface Compressed<Value = unknown> {
  readonly base64: string;
  /** In bytes, after and before compression. */
  readonly size: number;
  readonly originalSize: number;
  /** Never set. It tells the compiler what `decompress` will give. */
  readonly type?: Value;
}

export interface CompressionCalls {
  compress(args: { value: Serialized }): Compressed<never>;
  decompress(args: { base64: string }): Serialized;
}
