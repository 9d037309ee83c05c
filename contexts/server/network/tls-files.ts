import { createPrivateKey, type KeyObject, X509Certificate } from 'node:crypto';
import fs from 'node:fs';
import { createSecureContext, type SecureContext } from 'node:tls';
import { legacyHookDecode } from '@exodus/bytes/encoding-lite.js';
import type { TlsMaterial } from '../../../atp/connections/tls.ts';
import { messageOf } from '../../../lib/error-record.ts';
import type { TlsOptions } from '../server-options.ts';

const PEM_CERTIFICATE = /-----BEGIN CERTIFICATE-----[^-]+-----END CERTIFICATE-----/g;

/** Reads and checks the files, so that a mistake shows at the start or the reload, and not at some later connection. */
export function readTlsFiles({ cert, key, ca = [], only }: TlsOptions = {}): TlsMaterial {
  if ((cert === undefined) !== (key === undefined) || (only && cert === undefined)) {
    throw new Error('To serve TLS, give both a certificate (--tls-cert) and its private key (--tls-key).');
  }
  return {
    serving: cert !== undefined && key !== undefined ? servingContext(cert, key) : undefined,
    isOnly: only,
    authorities: ca.flatMap(readCertificates).map(String),
  };
}

function servingContext(certFile: string, keyFile: string): SecureContext {
  const chain = readCertificates(certFile);
  const key = readKey(keyFile);
  if (!chain[0]?.checkPrivateKey(key)) {
    throw new Error(
      `The key in ${keyFile} is not that of the first certificate in ${certFile}. Give a pair, with the server's own certificate first.`,
    );
  }
  return createSecureContext({ cert: chain.join(''), key: key.export({ format: 'pem', type: 'pkcs8' }) });
}

function readCertificates(file: string): X509Certificate[] {
  const blocks = readPem(file).match(PEM_CERTIFICATE);
  if (!blocks) throw new Error(`${file} holds no certificate in PEM. Give a file with "BEGIN CERTIFICATE" in it.`);
  try {
    return blocks.map((block) => new X509Certificate(block));
  } catch (cause) {
    throw new Error(`A certificate in ${file} is damaged. Copy the file again.`, { cause });
  }
}

function readKey(file: string): KeyObject {
  const text = readPem(file);
  // OpenSSL would ask the terminal for the passphrase.
  if (text.includes('ENCRYPTED')) {
    throw new Error(`The key in ${file} has a passphrase. Make a copy without one, with \`openssl pkey\`.`);
  }
  try {
    return createPrivateKey(text);
  } catch (cause) {
    throw new Error(`${file} holds no private key in PEM. Give a file with "PRIVATE KEY" in it.`, { cause });
  }
}

/** Without the indentation, blank lines and line ends that pasting adds. */
function readPem(file: string): string {
  try {
    return legacyHookDecode(fs.readFileSync(file)).replace(/\s*[\r\n]\s*/g, '\n');
  } catch (cause) {
    throw new Error(`Cannot read ${file}: ${messageOf(cause)}. Check the path, and that this user may read it.`, {
      cause,
    });
  }
}
