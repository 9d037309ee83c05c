import { createPrivateKey, createPublicKey, generateKeyPairSync, type KeyObject, sign, verify } from 'node:crypto';
import { AtpError } from '../error.ts';
import { type KeyNotice, MAX_RETIRED, MAX_SUCCESSORS, readNotices, writeNotices } from './key-history.ts';

/** Two Ed25519 private keys, as base64url PKCS #8. Keep them secret. */
export interface StoredKeys {
  owner: string;
  server: string;
  /** Once the owner key has been replaced: the first one, which stays the owner's id, and the notices that lead from it. */
  id?: string;
  succession?: readonly KeyNotice[];
  retired?: readonly KeyNotice[];
}

/** What all the servers of one owner have in common. */
export type OwnerKeys = Omit<StoredKeys, 'server'>;

/** An owner's word that a server acts for it. */
export interface Certificate {
  readonly owner: string;
  readonly server: string;
  readonly signature: string;
  /** Present if a later key than `owner` signed: the notices that lead to that key, as text. */
  readonly succession?: string;
}

/** Signed along with the data, so that a signature made for one purpose is worthless for another. */
type Purpose = 'certificate' | NoticePurpose | ServerPurpose;
type NoticePurpose = 'succession' | 'retirement';
export type ServerPurpose = 'dialler' | 'listener' | 'passport';

/**
 * A public key is this byte and the 32 of the key, in base64url. The byte makes every key start with "E", never
 * with "-", and fills the last character, so that each key has exactly one spelling.
 */
const ED25519_TAG = 0x10;
const PUBLIC_KEY = /^E[A-P][\w-]{42}$/;
const SIGNATURE = /^[\w-]{85}[AQgw]$/;

export function isPublicKey(text: string): boolean {
  return PUBLIC_KEY.test(text);
}

/** For a key that a person has given. */
export function checkPublicKey(text: string): string {
  if (isPublicKey(text)) return text;
  throw new Error('A key is the 44 characters that `aglets id` prints on the other server.');
}

export function generateKeys(): StoredKeys {
  return { owner: generatePrivateKey(), server: generatePrivateKey() };
}

/** The same owner with a new server key. Passports that the old one signed stay good `until` then. */
export function withNewServerKey(keys: StoredKeys, until: number): StoredKeys {
  const { owner, server, retired } = new Identity(keys);
  const notice = signNotice(keys.owner, 'retirement', owner, { key: server, until });
  return { ...keys, server: generatePrivateKey(), retired: [...retired, notice].slice(-MAX_RETIRED) };
}

/** The same id with a new owner key, which the old one names as its successor, and a new server key. */
export function withNewOwnerKey(keys: StoredKeys, until: number): StoredKeys {
  const { owner: id, retired } = new Identity(keys);
  const { succession = [] } = keys;
  if (succession.length >= MAX_SUCCESSORS) {
    throw new AtpError('bad-key', `An owner key can be replaced ${MAX_SUCCESSORS} times. Start a new data folder.`);
  }
  const next = generateKeys();
  const key = publicKeyOf(readPrivateKey(next.owner, 'owner'));
  return {
    ...next,
    id,
    succession: [...succession, signNotice(keys.owner, 'succession', id, { key, until })],
    retired: retired.map((notice) => signNotice(next.owner, 'retirement', id, notice)),
  };
}

export function ownerKeysIn({ owner, id, succession, retired }: OwnerKeys): OwnerKeys {
  return { owner, id, succession, retired };
}

/** The keys of a further server of that owner. */
export function withOwnServerKey(keys: OwnerKeys): StoredKeys {
  return { ...ownerKeysIn(keys), server: generatePrivateKey() };
}

/** A server's keys, once it has caught up with what another server of its owner has replaced. */
export function withNewsOf(keys: StoredKeys, news: OwnerKeys): StoredKeys {
  const fresh = withOwnServerKey(news);
  const [own, other] = [new Identity(keys), new Identity(fresh)];
  if (!ownerKeysOf(other.certificate).includes(own.ownerKey)) {
    throw new AtpError('bad-key', "That owner key is neither this server's nor a successor of it. Export the newest.");
  }
  const notices = new Map([...own.retired, ...other.retired].map((notice) => [notice.key, notice]));
  const retired = [...notices.values()]
    .slice(-MAX_RETIRED)
    .map((notice) => signNotice(news.owner, 'retirement', own.owner, notice));
  // An owner key is replaced when its file may have leaked, and the server key was in that file.
  const keepsServerKey = own.ownerKey === other.ownerKey && !notices.has(own.server);
  return { ...fresh, retired, ...(keepsServerKey && { server: keys.server }) };
}

/** A server's keys. The owner key only certifies the server key, which signs all else. */
export class Identity {
  /** The owner's id: its first public key, for good. */
  readonly owner: string;
  /** The public key that now signs for that id. */
  readonly ownerKey: string;
  readonly server: string;
  readonly certificate: Certificate;
  readonly retired: readonly KeyNotice[];
  readonly #serverKey: KeyObject;

  constructor(keys: StoredKeys) {
    const ownerKey = readPrivateKey(keys.owner, 'owner');
    this.#serverKey = readPrivateKey(keys.server, 'server');
    this.ownerKey = publicKeyOf(ownerKey);
    this.owner = keys.id ?? this.ownerKey;
    this.server = publicKeyOf(this.#serverKey);
    const signature = signWith(ownerKey, 'certificate', this.owner + this.server);
    this.certificate = certificateOf(this.owner, this.server, signature, writeNotices(keys.succession ?? []));
    this.retired = keys.retired ?? [];
    const hasHistory = keys.id ?? keys.succession ?? keys.retired;
    if (hasHistory && !(verifyCertificate(this.certificate) && verifyRetirements(this.certificate, this.retired))) {
      throw new AtpError('bad-key', 'The record of replaced keys does not fit the keys. Restore them from a backup.');
    }
  }

  sign(purpose: ServerPurpose, text: string): string {
    return signWith(this.#serverKey, purpose, text);
  }
}

export function certificateOf(owner: string, server: string, signature: string, succession?: string): Certificate {
  return Object.freeze({ owner, server, signature, ...(succession && { succession }) });
}

export function verifyCertificate({ owner, server, signature, succession = '' }: Certificate): boolean {
  const notices = readNotices(succession, MAX_SUCCESSORS);
  if (!notices || !isPublicKey(server)) return false;
  let signer = owner;
  for (const notice of notices) {
    if (!verifyNotice(signer, 'succession', owner, notice)) return false;
    signer = notice.key;
  }
  return verifySignature(signer, 'certificate', owner + server, signature);
}

/** Whether the key that signed the certificate has also signed each of these. */
export function verifyRetirements(certificate: Certificate, retired: readonly KeyNotice[]): boolean {
  const signer = ownerKeysOf(certificate).at(-1) as string;
  return retired.every((notice) => verifyNotice(signer, 'retirement', certificate.owner, notice));
}

export function successionOf({ succession = '' }: Certificate): KeyNotice[] {
  return readNotices(succession, MAX_SUCCESSORS) ?? [];
}

/** From the first, which is the id, to the one that signed the certificate. */
export function ownerKeysOf(certificate: Certificate): string[] {
  return [certificate.owner, ...successionOf(certificate).map(({ key }) => key)];
}

function signNotice(
  ownerKey: string,
  purpose: NoticePurpose,
  id: string,
  { key, until }: Omit<KeyNotice, 'signature'>,
): KeyNotice {
  return { key, until, signature: signWith(readPrivateKey(ownerKey, 'owner'), purpose, id + key + until) };
}

function verifyNotice(signer: string, purpose: NoticePurpose, id: string, notice: KeyNotice): boolean {
  return isPublicKey(notice.key) && verifySignature(signer, purpose, id + notice.key + notice.until, notice.signature);
}

export function verifySignature(publicKey: string, purpose: Purpose, text: string, signature: string): boolean {
  if (!isPublicKey(publicKey) || !SIGNATURE.test(signature)) return false;
  const x = Buffer.from(publicKey, 'base64url').toString('base64url', 1);
  const key = createPublicKey({ format: 'jwk', key: { kty: 'OKP', crv: 'Ed25519', x } });
  return verify(null, signedBytes(purpose, text), key, Buffer.from(signature, 'base64url'));
}

function signWith(key: KeyObject, purpose: Purpose, text: string): string {
  return sign(null, signedBytes(purpose, text), key).toString('base64url');
}

function signedBytes(purpose: Purpose, text: string): Buffer {
  return Buffer.from(`aglets/1 ${purpose}\0${text}`);
}

function generatePrivateKey(): string {
  return generateKeyPairSync('ed25519').privateKey.export({ format: 'der', type: 'pkcs8' }).toString('base64url');
}

function readPrivateKey(text: string, role: 'owner' | 'server'): KeyObject {
  try {
    const key = createPrivateKey({ key: Buffer.from(text, 'base64url'), format: 'der', type: 'pkcs8' });
    if (key.asymmetricKeyType !== 'ed25519') throw new TypeError(`Found a key of type ${key.asymmetricKeyType}`);
    return key;
  } catch (cause) {
    const message = `The stored ${role} key is not an Ed25519 private key. Restore it from a backup.`;
    throw new AtpError('bad-key', message, { cause });
  }
}

function publicKeyOf(privateKey: KeyObject): string {
  const raw = createPublicKey(privateKey).export({ format: 'der', type: 'spki' }).subarray(-32);
  return Buffer.concat([Buffer.of(ED25519_TAG), raw]).toString('base64url');
}
