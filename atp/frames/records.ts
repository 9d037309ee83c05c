/**
 * After the handshake, a connection's bytes travel in records: a length, then AES-256-GCM's ciphertext and tag. They
 * are the transport messages of the Noise Protocol Framework, with its nonces and its way of replacing a key.
 */
import {
  type CipherGCM,
  createCipheriv,
  createDecipheriv,
  createSecretKey,
  type DecipherGCM,
  type KeyObject,
} from 'node:crypto';
import { AtpError } from '../error.ts';
import { ByteQueue } from './byte-queue.ts';

const CIPHER = 'aes-256-gcm';
const KEY_BYTES = 32;
const NONCE_BYTES = 12;
const TAG_BYTES = 16;
const LENGTH_BYTES = 2;
const MAX_SEALED_BYTES = 0xffff;
export const MAX_RECORD_CONTENT_BYTES = MAX_SEALED_BYTES - TAG_BYTES;
/** So a key covers 256 MiB at most, about a thousandth of what TLS 1.3 allows this cipher (RFC 8446, 5.5). */
const RECORDS_PER_KEY = 4096n;
const REKEY_COUNT = 2n ** 64n - 1n;

/** The key and nonce of each record of one direction, in turn. Both ends count, so no nonce is ever sent. */
class KeySchedule {
  #key: KeyObject;
  #count = 0n;

  constructor(key: Uint8Array) {
    this.#key = createSecretKey(key);
  }

  next(): [key: KeyObject, nonce: Buffer] {
    if (this.#count > 0n && this.#count % RECORDS_PER_KEY === 0n) {
      const cipher = createCipheriv(CIPHER, this.#key, nonceOf(REKEY_COUNT));
      this.#key = createSecretKey(cipher.update(Buffer.alloc(KEY_BYTES)));
    }
    return [this.#key, nonceOf(this.#count++)];
  }
}

function nonceOf(count: bigint): Buffer {
  const nonce = Buffer.alloc(NONCE_BYTES);
  nonce.writeBigUInt64BE(count, NONCE_BYTES - 8);
  return nonce;
}

/** There must be only one for a key, or nonces would repeat. */
export class RecordWriter {
  readonly #keys: KeySchedule;
  #next?: CipherGCM;

  constructor(key: Uint8Array) {
    this.#keys = new KeySchedule(key);
  }

  prepare(): CipherGCM {
    this.#next ??= createCipheriv(CIPHER, ...this.#keys.next());
    return this.#next;
  }

  /** Records must be sent in the order in which they were sealed. */
  seal(content: Uint8Array): Buffer {
    const cipher = this.prepare();
    this.#next = undefined;
    const length = Buffer.allocUnsafe(LENGTH_BYTES);
    length.writeUInt16BE(content.length + TAG_BYTES);
    return Buffer.concat([length, cipher.update(content), cipher.final(), cipher.getAuthTag()]);
  }
}

/** Cuts a stream into records, and gives out nothing of one before its tag has been checked. */
export class RecordReader {
  readonly #keys: KeySchedule;
  readonly #unread = new ByteQueue();
  #next?: DecipherGCM;

  constructor(key: Uint8Array) {
    this.#keys = new KeySchedule(key);
  }

  get isMidRecord(): boolean {
    return this.#unread.length > 0;
  }

  get heldBytes(): number {
    return this.#unread.heldBytes;
  }

  prepare(): DecipherGCM {
    this.#next ??= createDecipheriv(CIPHER, ...this.#keys.next(), { authTagLength: TAG_BYTES });
    return this.#next;
  }

  push(chunk: Buffer): void {
    this.#unread.push(chunk, LENGTH_BYTES + MAX_SEALED_BYTES);
  }

  /** The next record's content, or undefined while more bytes are needed. */
  next(): Buffer | undefined {
    if (this.#unread.length < LENGTH_BYTES) return undefined;
    const length = this.#unread.peek(LENGTH_BYTES).readUInt16BE();
    if (length <= TAG_BYTES) throw new AtpError('protocol', 'A record has no content.');
    if (this.#unread.length < LENGTH_BYTES + length) return undefined;
    const record = this.#unread.take(LENGTH_BYTES + length);
    const decipher = this.prepare();
    this.#next = undefined;
    const content = decipher.setAuthTag(record.subarray(-TAG_BYTES)).update(record.subarray(LENGTH_BYTES, -TAG_BYTES));
    try {
      decipher.final();
    } catch {
      throw new AtpError('protocol', 'A record was altered, replayed, out of order or meant for another connection.');
    }
    return content;
  }
}
