import type { Compute } from '../../outcome.ts';

/** Engines limit the number of arguments in one call. */
const CHUNK_LENGTH = 0x4000;

/** `TextEncoder`, `TextDecoder`, `atob` and `btoa`, for whole texts: there is no streaming. */
export function textGlobals(compute: Compute): object {
  class TextEncoder {
    get encoding(): string {
      return 'utf-8';
    }

    encode(text = ''): Uint8Array {
      const encoded = compute('encodeUtf8', String(text));
      const bytes = new Uint8Array(encoded.length);
      for (let index = 0; index < bytes.length; index++) bytes[index] = encoded.charCodeAt(index);
      return bytes;
    }
  }

  class TextDecoder {
    readonly encoding: string;
    readonly fatal: boolean;
    readonly ignoreBOM: boolean;

    constructor(label = 'utf-8', { fatal = false, ignoreBOM = false } = {}) {
      this.encoding = compute('encodingOf', String(label));
      this.fatal = fatal;
      this.ignoreBOM = ignoreBOM;
    }

    decode(input: ArrayBuffer | ArrayBufferView = new ArrayBuffer(0), { stream = false } = {}): string {
      if (stream) throw new TypeError('In an aglet, TextDecoder takes whole texts. Join the bytes first.');
      const bytes = ArrayBuffer.isView(input)
        ? new Uint8Array(input.buffer, input.byteOffset, input.byteLength)
        : new Uint8Array(input);
      let encoded = '';
      for (let start = 0; start < bytes.length; start += CHUNK_LENGTH) {
        encoded += String.fromCharCode(...bytes.subarray(start, start + CHUNK_LENGTH));
      }
      return compute('decode', this.encoding, { fatal: this.fatal, ignoreBOM: this.ignoreBOM }, encoded);
    }
  }

  return {
    TextEncoder,
    TextDecoder,
    atob: (text: unknown) => compute('atob', String(text)),
    btoa: (text: unknown) => compute('btoa', String(text)),
  };
}
