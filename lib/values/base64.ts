export interface Base64 {
  toBase64(bytes: ArrayBuffer): string;
  fromBase64(text: string): ArrayBuffer;
}

/** A realm has no `Buffer`, and is lent these by its host. In its own code, each megabyte would take half a second. */
export const nodeBase64: Base64 = {
  toBase64: (bytes) => Buffer.from(bytes).toString('base64'),
  fromBase64: (text) => new Uint8Array(Buffer.from(text, 'base64')).buffer,
};

let base64 = nodeBase64;

export function useBase64(lent: Base64): void {
  base64 = lent;
}

export function base64Of(buffer: ArrayBuffer, byteLength: number): string {
  return byteLength === 0 ? '' : base64.toBase64(buffer);
}

export function bufferOf(text: string): ArrayBuffer {
  const buffer = base64.fromBase64(text);
  if (Math.ceil(buffer.byteLength / 3) * 4 !== text.length) throw new Error('its bytes are damaged');
  // The host's own would have the host's prototype.
  return buffer instanceof ArrayBuffer ? buffer : new Uint8Array(new Uint8Array(buffer)).buffer;
}
