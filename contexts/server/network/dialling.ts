import { type Resolver, systemResolver } from '../../../atp/addresses/private-addresses.ts';
import { TlsSettings } from '../../../atp/connections/tls.ts';
import type { Notes } from '../../runtime/store/tables/notes.ts';
import type { Hooks } from '../hooks.ts';
import type { ServerOptions } from '../server-options.ts';
import { readTlsFiles } from './tls-files.ts';

/** A server's certificates, and what it must check before it connects to a host. */
export class Dialling {
  readonly tls = new TlsSettings();
  readonly resolver: Resolver;
  /** The servers that only a public site has named. Their names might later be made to lead somewhere private. */
  readonly keptPublic: Notes<true>;

  constructor(options: ServerOptions, hooks: Hooks, keptPublic: Notes<true>) {
    this.resolver = options.resolver ?? systemResolver;
    this.keptPublic = keptPublic;
    this.tls.replace(readTlsFiles(options.tls));
    hooks.onReload(['tls'], (next) => {
      const material = readTlsFiles(next.tls);
      return () => this.tls.replace(material);
    });
  }
}
