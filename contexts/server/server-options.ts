import type { Resolver } from '../../atp/addresses/private-addresses.ts';
import type { TappedFrame } from '../../atp/frames/tap.ts';
import type { AtpLimits } from '../../atp/limits.ts';
import type { ScoutSettings } from '../../lib/services/routes.ts';
import type { DocumentKind } from '../../lib/services/site.ts';
import type { Clock } from '../common/time/clock.ts';
import type { RuntimeEvent } from '../runtime/core/events.ts';
import type { DomainName, ProtectionDomain } from '../runtime/domains/domain.ts';
import type { PolicyInput } from '../runtime/services/policy/public-types.ts';
import type { CrawlSettings } from '../sites/crawler/settings.ts';

/** Paths of files in PEM. */
export interface TlsOptions {
  /** With a certificate chain and its key, the port takes `atps://` and HTTPS too. */
  cert?: string;
  key?: string;
  /** Refuse ATP and HTTP without TLS. */
  only?: boolean;
  /** Authorities to believe when dialling, besides the system's. */
  ca?: string[];
}

/** Sizes are in bytes. A policy sets what differs from owner to owner, such as memory and storage. */
export interface ServerLimits {
  /** How long a sandboxed aglet may compute between two waits. Default: 5 s. */
  cpuMs?: number;
  /** The wait for a reply. Default: 60 s. */
  replyMs?: number;
  /** The wait for a future reply. Default: 3,500 s. */
  futureReplyMs?: number;
  /** Of an aglet's state. Default: 16 MB. */
  stateSize?: number;
  /** Of one message, reply, post or initial value. Default: 16 MB. */
  valueSize?: number;
  /** The messages in a mailbox. Default: 10,000. */
  mailboxCount?: number;
  /** Default: 64 MB. */
  mailboxSize?: number;
  /** The ports of one owner. Default: 100. */
  portCount?: number;
  /** The posts in one port, or in one owner's outbox. Default: 10,000. */
  backlogCount?: number;
  /** Default: 256 MB. */
  backlogSize?: number;
  /** Lengthened under a debugger, as is the next. @internal */
  patienceMs?: number;
  /** @internal */
  operationMs?: number;
}

export interface ServerOptions {
  /** The data folder. It is made if it does not exist. */
  data: string;
  /** Default: 4434. With 0, any free port. */
  port?: number;
  /** The address to listen on, or `none` to open no port. Default: 127.0.0.1. */
  listen?: string;
  /** Servers that cannot dial this one. It keeps a connection open to each, and collects what waits for it there. */
  collectFrom?: string[];
  /** The servers at which ports' names are registered and looked up. */
  repositories?: string[];
  /** The `atp(s)://` or `http(s)://` address that others use for this server. Default: where it listens. */
  advertise?: string;
  tls?: TlsOptions;
  /** Reverse proxies, as addresses or CIDR ranges. Forwarded headers are believed from these only. Default: none. */
  proxies?: string[];
  /** Properties of the default context. */
  properties?: Record<string, unknown>;
  /** Names of further contexts. */
  contexts?: string[];
  /**
   * Web sites to offer to visiting aglets. A `source` is a document root, or the `http://` address of the local web
   * server. No visitor gets the paths in `exclude`, written as in robots.txt. A folder's pages leave only once the
   * site's web server has shown them to be public. It is asked at `webServer`, by default at `url`, unless `whollyPublic`.
   * Documents leave as pages do, but for the kinds in `excludeKinds`.
   */
  sites?: {
    url: string;
    source: string;
    exclude?: string[];
    excludeKinds?: DocumentKind[];
    /** The keys of the owners who also get the pages that are marked `noindex`, such as the host's own indexer. */
    waiveNoindex?: string[];
    webServer?: string;
    whollyPublic?: boolean;
  }[];
  /** The shortest delay that indexers are granted, in milliseconds. Default: 1 s for a watched folder, else 60 s. */
  minDelay?: number;
  /** What visitors may do: defaults, and what differs for single owners. */
  policy?: PolicyInput;
  /** Keys to admit, as `aglets trust` does. One that an earlier list had and this one lacks is untrusted. */
  trust?: { key: string; domain?: DomainName; sites?: string[] | 'all' }[];
  /** Where this owner's own aglets run. Default: the sandbox. */
  domain?: DomainName;
  limits?: ServerLimits;
  /** The listener on 127.0.0.1 for commands and metrics. Default: any free port. */
  control?: { port?: number };
  /** The file with the token for `GET /metrics`. Default: `metrics.token` in the data folder. */
  metrics?: { tokenFile?: string };
  /** Report state that could not travel at the turn that made it, even in aglets that are not durable. */
  checksState?: boolean;
  /** Give every failed call's error its caller's line, and not only the first 100 calls'. It slows each call. */
  notesEveryCall?: boolean;
  /** Hears of all that happens, aglets' console output included. */
  onEvent?: (event: RuntimeEvent) => void;

  /** For its runtime, its sites and its role. Default: the system's. @internal */
  clock?: Clock;
  /** For the frame log. @internal */
  onFrame?: (frame: TappedFrame) => void;
  /** Bind no port, and give this the handler for another web server's requests. @internal */
  mount?: (handler: object) => void;
  /** For the rule that public sites may not name private addresses. @internal */
  resolver?: Resolver;
  /** For a debugger: the trusted domain to use, and time limits for connections that outlast a pause. @internal */
  debugging?: { domain: ProtectionDomain; atpLimits: Partial<AtpLimits> };

  /** Whether an indexer offers its search page and `GET /api/search`. Default: true. @internal */
  publicSearch?: boolean;
  /** Sites that an indexer shows to every searcher, though their addresses look private. @internal */
  publicSites?: string[];
  /** Origins whose pages may use an indexer's search, beside those of the watched sites. @internal */
  searchOrigins?: string[];
  /** The `postgres://` URL of the database that makes an indexer a member of a cluster. It needs `search`. @internal */
  database?: string;
  /** The OpenSearch server that keeps an indexer's search index. Default: a file in the data folder. @internal */
  search?: string;
  /** How an indexer treats the web sites that it sends requests to. Times are in milliseconds. @internal */
  crawl?: Partial<CrawlSettings>;
  /** When an indexer slows or pauses the crawl of a site. Times are in milliseconds. @internal */
  scouts?: Partial<ScoutSettings>;
}
