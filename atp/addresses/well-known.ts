import { AtpError, summarize } from '../error.ts';
import { isPublicKey } from '../identity/identity.ts';
import { parseAtpAddress } from './address.ts';

export const WELL_KNOWN_PATH = '/.well-known/aglets';
const VERSION = 1;

/** A site's word on which aglet server stands beside it. */
export interface Offer {
  version: number;
  address: string;
  /** The key of that server's owner. */
  key?: string;
}

export function makeOffer(address: string, key: string): Offer {
  return { version: VERSION, address: parseAtpAddress(address).url, key };
}

export function formatOffer(offer: Offer): string {
  return `${JSON.stringify(offer, null, 2)}\n`;
}

/** Undefined for what is plainly something else, as from a site that answers every path with its start page. */
export function readOffer(text: string): Offer | undefined {
  // A document with a comment above it is a faulty one, and not the absence of one.
  if (!/^\s*\{|^[^<]*"address"/.test(text)) return undefined;
  let fields: Record<string, unknown>;
  try {
    fields = JSON.parse(text);
  } catch (error) {
    throw new AtpError('protocol', `It is not valid JSON: ${summarize(error)}.`);
  }
  const { version, address, key } = fields;
  if (address === undefined && typeof version !== 'number') return undefined;
  if (version !== VERSION) {
    throw new AtpError(
      'protocol',
      `Its "version" is not the number ${VERSION}, the only one known here. Aglets may need an upgrade.`,
    );
  }
  if (typeof address !== 'string') throw new AtpError('protocol', 'It has no "address".');
  if (key !== undefined && (typeof key !== 'string' || !isPublicKey(key))) {
    throw new AtpError('protocol', 'Its "key" is not one that `aglets id` prints.');
  }
  return { version, address: parseAtpAddress(address.trim()).url, key };
}
