import type { RandomHex } from '../random.ts';

/** The standard's limit. */
const MAX_BYTES = 65_536;

export function cryptoOver(randomHex: RandomHex): object {
  return {
    getRandomValues<View extends ArrayBufferView>(array: View): View {
      if (!/^\[object (Big)?(Int|Uint)\d+(Clamped)?Array]$/.test(Object.prototype.toString.call(array))) {
        throw new DOMException('The data argument must be an integer-type TypedArray', 'TypeMismatchError');
      }
      if (array.byteLength > MAX_BYTES) {
        throw new DOMException('The requested length exceeds 65,536 bytes', 'QuotaExceededError');
      }
      const bytes = new Uint8Array(array.buffer, array.byteOffset, array.byteLength);
      const hex = randomHex(bytes.length);
      for (let at = 0; at < bytes.length; at++) bytes[at] = Number.parseInt(hex.slice(at * 2, at * 2 + 2), 16);
      return array;
    },

    randomUUID(): string {
      const hex = randomHex(16);
      const variant = '89ab'[Number.parseInt(hex.charAt(16), 16) % 4];
      return `${hex.slice(0, 8)}-${hex.slice(8, 12)}-4${hex.slice(13, 16)}-${variant}${hex.slice(17, 20)}-${hex.slice(20)}`;
    },
  };
}
