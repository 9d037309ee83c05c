import fs from 'node:fs';
import tls, { type SecureContext } from 'node:tls';
import { summarize } from '../error.ts';

export interface TlsMaterial {
  /** With a certificate chain and its key, the port takes TLS. */
  serving?: SecureContext;
  /** Then the port takes nothing else. */
  isOnly?: boolean;
  /** Authorities to believe when dialling, besides the system's, in PEM. */
  authorities?: string[];
}

/** Where Debian, Red Hat, SUSE, and Alpine, macOS and the BSDs keep theirs. Node by itself reads none of them. */
const SYSTEM_BUNDLES = [
  '/etc/ssl/certs/ca-certificates.crt',
  '/etc/pki/tls/certs/ca-bundle.crt',
  '/etc/ssl/ca-bundle.pem',
  '/etc/ssl/cert.pem',
];

/** A server's certificates, which can be replaced while it runs. Open connections keep the old ones. */
export class TlsSettings {
  #material: TlsMaterial = {};
  #dialling: SecureContext | undefined;

  get material(): TlsMaterial {
    return this.#material;
  }

  replace(material: TlsMaterial): void {
    this.#material = material;
    this.#dialling = undefined;
  }

  /** Made at first need, as it takes tens of milliseconds. */
  get dialling(): SecureContext {
    this.#dialling ??= tls.createSecureContext({
      ca: [...tls.rootCertificates, ...systemAuthorities(), ...(this.#material.authorities ?? [])],
    });
    return this.#dialling;
  }
}

function systemAuthorities(): string[] {
  const { SSL_CERT_FILE, NODE_EXTRA_CA_CERTS } = process.env;
  return [SSL_CERT_FILE ?? SYSTEM_BUNDLES.find((file) => fs.existsSync(file)), NODE_EXTRA_CA_CERTS].flatMap((file) => {
    try {
      return file ? fs.readFileSync(file, 'utf8') : [];
    } catch {
      // As in OpenSSL. A certificate that needed it is refused, with advice.
      return [];
    }
  });
}

/** The cause and the next step, if the error is one of TLS. */
export function explainTls(error: unknown, host: string): string | undefined {
  const code = String((error as NodeJS.ErrnoException).code);
  if (code === 'ERR_TLS_CERT_ALTNAME_INVALID') {
    return `its certificate is not for ${host}. Use a name that the certificate has. (${summarize(error)})`;
  }
  if (code === 'CERT_HAS_EXPIRED' || code === 'CERT_NOT_YET_VALID') {
    const fault = code === 'CERT_HAS_EXPIRED' ? 'has expired' : 'is not valid yet';
    return `its certificate ${fault}. Check this machine's clock, or ask its operator to renew it.`;
  }
  if (/SELF_SIGNED|^UNABLE_TO_|^CERT_|^INVALID_CA$/.test(code)) {
    return (
      `no authority that this server knows vouches for its certificate (${summarize(error)}). ` +
      'Name the authority with --tls-ca, or ask its operator to serve the whole chain.'
    );
  }
  if (code === 'EPROTO' || code.startsWith('ERR_SSL_')) {
    return 'no TLS connection could be agreed. If that port has no certificate, use atp:// or http://.';
  }
  return undefined;
}
