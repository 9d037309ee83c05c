import { DatabaseSync } from '@photostructure/sqlite';
import { AtpEndpoint } from '../../../atp/endpoint.ts';
import type { Identity } from '../../../atp/identity/identity.ts';
import { Passport } from '../../../atp/identity/passport.ts';
import { askerFor, CORE_METHODS, type RequestOf } from '../../../contexts/runtime/core/network/wire.ts';
import { PORT_METHODS } from '../../../contexts/runtime/services/ports/methods.ts';
import { DataFolder } from '../../../contexts/server/data-folder.ts';
import { type Bases, encodeDigest } from '../../../contexts/sites/digests/codec.ts';
import { versionOf } from '../../../contexts/sites/digests/version.ts';
import { DIGEST_PORT, type Digest } from '../../../lib/digest.ts';
import type { PageContent } from '../../../lib/services/site.ts';
import type { TestServer } from '../../support/servers.ts';

const METHODS = { ...CORE_METHODS, ...PORT_METHODS };

export type Forgery = Partial<Digest> & Pick<Digest, 'site'> & { pages?: Record<string, PageContent>; bases?: Bases };

export function pageSaying(text: string): PageContent {
  return { title: '', description: '', text, links: [], structure: '0/' };
}

/** The first row that a query finds in one of a test server's databases. */
export function rowIn<Row>({ options }: TestServer, file: string, sql: string, ...values: string[]): Row {
  const database = new DatabaseSync(new DataFolder(options.data).file(file), { readOnly: true });
  try {
    return database.prepare(sql).get(...values) as Row;
  } finally {
    database.close();
  }
}

/** Says whatever it likes, with a test host's own keys and the passports that this host has been shown. */
export class DishonestHost {
  readonly identity: Identity;
  readonly #host: TestServer;
  readonly #indexer: TestServer;
  readonly #endpoint: AtpEndpoint;
  #seq = 0;

  constructor(host: TestServer, indexer: TestServer) {
    this.#host = host;
    this.#indexer = indexer;
    this.identity = new DataFolder(host.options.data).identity();
    this.#endpoint = new AtpEndpoint({
      identity: this.identity,
      storeId: 'second-store',
      handler: async () => ({ status: 500, body: new Uint8Array() }),
      pins: { get: () => undefined, set: async () => {} },
    });
  }

  passportOf(id: string): Passport {
    const sql = 'SELECT passport FROM aglets WHERE id = ?';
    return Passport.verify(rowIn<{ passport: string }>(this.#host, 'aglets.db', sql, id).passport);
  }

  /** A child of that visitor, with an id of the host's choosing. */
  childOf(parent: Passport, id: string): Passport {
    const { className, home, createdAt } = parent;
    return parent.forOffspring(this.identity, { id, className, home, createdAt });
  }

  async ask<Name extends keyof typeof METHODS>(
    server: TestServer,
    method: Name,
    fields: RequestOf<Name, typeof METHODS>,
    payload?: Uint8Array,
  ) {
    return askerFor(METHODS)(await this.#endpoint.connect(server.url), method, fields, { payload });
  }

  /** Unless told otherwise, it has just the epoch and number that the indexer expects next for that site. */
  async postDigest(passport: Passport, { pages = {}, bases, ...fields }: Forgery) {
    const sql = 'SELECT epoch, seq + 1 AS seq FROM watches WHERE site = ?';
    const next = rowIn<{ epoch: number; seq: number } | undefined>(this.#indexer, 'index.db', sql, fields.site);
    const digest: Digest = {
      ...(next ?? { epoch: 1, seq: 1 }),
      status: 'done',
      request: 0,
      changes: Object.entries(pages).map(([url, page]) => ({ change: 'added', url, version: versionOf(page) })),
      failures: [],
      progress: { checked: 0, remaining: 0 },
      ...fields,
    };
    const contents = new Map(Object.values(pages).map((page) => [versionOf(page), page]));
    await this.post(passport, DIGEST_PORT, await encodeDigest({ digest, contents }, bases));
  }

  async post(passport: Passport, port: string, body: Uint8Array) {
    const fields = {
      address: this.#indexer.url,
      port,
      seq: ++this.#seq,
      type: 'bytes',
      passport: String(passport),
    } as const;
    await this.ask(this.#indexer, 'POST', fields, body);
  }

  close() {
    return this.#endpoint.close();
  }
}
