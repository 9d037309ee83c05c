import { deflateRawSync, inflateRawSync } from 'node:zlib';
import { IllegalArgumentException, LimitExceededException } from '../../../lib/exceptions.ts';
import type { Compressed } from '../../../lib/services/compressed.ts';

/** Small, because the work takes memory outside the sandbox. */
const MAX_BYTES = 1_000_000;

export function compress({ value }: { value: string }): Compressed<never> {
  const originalSize = Buffer.byteLength(value);
  if (originalSize > MAX_BYTES) {
    throw new LimitExceededException(
      `compress takes ${MAX_BYTES} bytes at a time, not ${originalSize}. Split the value.`,
    );
  }
  const bytes = deflateRawSync(value);
  return { base64: bytes.toString('base64'), size: bytes.length, originalSize };
}

export function decompress({ base64 }: { base64: string }): string {
  try {
    return inflateRawSync(Buffer.from(String(base64), 'base64'), { maxOutputLength: MAX_BYTES }).toString();
  } catch {
    throw new IllegalArgumentException('decompress takes what compress gave, and this is damaged or something else.');
  }
}
