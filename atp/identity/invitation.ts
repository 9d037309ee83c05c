import { createHash, createHmac, timingSafeEqual } from 'node:crypto';
import { parseAtpAddress } from '../addresses/address.ts';
import { AtpError } from '../error.ts';

export interface InvitationTerms {
  /** The owner key of the teacher's server, and its address. */
  teacher: string;
  address: string;
  expiresAt: number;
  /** `SECRET_BYTES` random bytes. */
  secret: Uint8Array;
}

export const SECRET_BYTES = 16;
const PREFIX = 'class1_';
const KEY_END = 33;
const TIME_BYTES = 6;
const SECRET_END = KEY_END + TIME_BYTES + SECRET_BYTES;
const CHECK_BYTES = 4;

/** The word that lets its holder join a class. docs/reference/wire.md has its layout. */
export class Invitation {
  readonly teacher: string;
  readonly address: string;
  readonly expiresAt: number;
  readonly #body: Buffer;

  private constructor(body: Buffer) {
    this.#body = body;
    this.teacher = body.toString('base64url', 0, KEY_END);
    this.expiresAt = body.readUIntBE(KEY_END, TIME_BYTES);
    const place = body.toString('utf8', SECRET_END);
    this.address = parseAtpAddress(place.includes('://') ? place : `atp://${place}`).server;
  }

  static issue({ teacher, address, expiresAt, secret }: InvitationTerms): Invitation {
    const time = Buffer.alloc(TIME_BYTES);
    time.writeUIntBE(expiresAt, 0, TIME_BYTES);
    const place = Buffer.from(address.replace(/^atp:\/\//, ''));
    return new Invitation(Buffer.concat([Buffer.from(teacher, 'base64url'), time, secret, place]));
  }

  /** Catches slips in copying. A deliberate change gives a word that the teacher's server does not know. */
  static read(word: string): Invitation {
    const body = Buffer.from(word.slice(PREFIX.length), 'base64url').subarray(0, -CHECK_BYTES);
    if (body.length > SECRET_END && spell(body) === word) return new Invitation(body);
    const fault = word.startsWith(PREFIX)
      ? 'This invitation has been altered or cut short.'
      : `An invitation begins with "${PREFIX}".`;
    throw new AtpError('bad-invitation', `${fault} Copy the whole word that \`aglets invite\` printed.`);
  }

  /** Names the class in public. It depends on all the terms, and gives none away. */
  get classId(): string {
    return this.#mac('class').toString('hex', 0, 8);
  }

  /** The secret is never sent, since another server may answer at the address. This proof is of use only to the holder of that key. */
  proofFor(student: string): string {
    return this.#mac(`join ${student}`).toString('base64url');
  }

  isProvedBy(student: string, proof: string): boolean {
    const [expected, given] = [Buffer.from(this.proofFor(student)), Buffer.from(proof)];
    return expected.length === given.length && timingSafeEqual(expected, given);
  }

  toString(): string {
    return spell(this.#body);
  }

  #mac(purpose: string): Buffer {
    const secret = this.#body.subarray(SECRET_END - SECRET_BYTES, SECRET_END);
    return createHmac('sha256', secret).update(`aglets/1 ${purpose}\0`).update(this.#body).digest();
  }
}

function spell(body: Buffer): string {
  const check = createHash('sha256').update(body).digest().subarray(0, CHECK_BYTES);
  return PREFIX + Buffer.concat([body, check]).toString('base64url');
}
