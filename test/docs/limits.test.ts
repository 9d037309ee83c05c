import fs from 'node:fs';
import { expect } from 'chai';
import { CONNECTION_ATTEMPT_MS } from '../../atp/connections/dialling.ts';
import { CONNECT_TIME_LIMIT_MS } from '../../atp/http/connector.ts';
import { HEADER_SIZE_LIMIT } from '../../atp/http/outgoing-http.ts';
import { MAX_RETIRED, MAX_SUCCESSORS } from '../../atp/identity/key-history.ts';
import { MAX_PASSPORT_ENTRIES, MAX_PASSPORT_LENGTH } from '../../atp/identity/passport-format.ts';
import * as wire from '../../atp/limits.ts';
import { MAX_PIECE_BYTES } from '../../atp/tunnel/envelope.ts';
import { MAX_JSON_DEPTH } from '../../contexts/common/json-excess.ts';
import { packageFile } from '../../contexts/common/package-files.ts';
import { SEARCH_RATE_LIMIT } from '../../contexts/indexer/search/public-search.ts';
import { MAX_WAITING_SEARCHES, SEARCH_TIME_LIMIT_MS } from '../../contexts/indexer/search/search-index.ts';
import { FOUND_SITE_PAGES } from '../../contexts/indexer/steering/discovery/unattended-watches.ts';
import { MAX_BUNDLE_LENGTH } from '../../contexts/runtime/bundler/bundle.ts';
import { DEFAULT_LIMITS as runtime } from '../../contexts/runtime/core/limits.ts';
import { MAX_VALUES } from '../../contexts/runtime/core/network/wire.ts';
import { MAX_SCHEDULES, MAX_SNAPSHOT_VALUES } from '../../contexts/runtime/core/resident/snapshot.ts';
import { MAX_INTL_MARKS, MAX_INTL_SETTINGS, MAX_INTL_TEXT } from '../../contexts/runtime/domains/intl.ts';
import { DEFAULT_SANDBOX_LIMITS as sandbox } from '../../contexts/runtime/domains/sandbox/sandbox-domain.ts';
import { MAX_REPORT_VALUES } from '../../contexts/runtime/domains/sandbox/screening.ts';
import { SENDERS_SHARE } from '../../contexts/runtime/services/ports/inbox.ts';
import { MAX_ADDRESSES, MAX_ANNOUNCED } from '../../contexts/runtime/services/ports/methods.ts';
import { HTTP_LIMITS as http } from '../../contexts/server/network/public-access.ts';
import * as site from '../../contexts/sites/basics/limits.ts';
import { DISK_RESERVE } from '../../contexts/sites/crawler/schedule/quota.ts';
import { CRAWL_DEFAULTS, DEFAULT_MAX_PAGES } from '../../contexts/sites/crawler/settings.ts';
import { DIGEST_SIZE_LIMIT, MAX_DIGEST_VALUES, MAX_ENTRIES } from '../../contexts/sites/digests/format.ts';
import { SPARE_LIMIT } from '../../contexts/sites/records/spare-contents.ts';
import { FOLDER_LINK_LIMIT } from '../../contexts/sites/sources/folder/document-root.ts';
import { SHARE } from '../../contexts/sites/watching/restless-edits.ts';
import { DIGEST_CONTENT_LIMIT } from '../../lib/services/site.ts';

const atp = wire.DEFAULT_ATP_LIMITS;

/** For each row of the page, in order: how it starts, and the constants behind the figures in its Limit column. */
const ROWS: [string, ...number[]][] = [
  ['Connections of any', atp.maxSockets],
  ['ATP connections', atp.maxConnections],
  ['Connections from one', atp.maxSocketsPerAddress],
  ['Of those', atp.maxOpeningsPerAddress],
  ['Time for a handshake', atp.handshakeMs],
  ['Unfinished frames', atp.maxBufferedBytes],
  ['Request bodies', atp.maxHandledBytes, atp.maxBytesInFlight, atp.maxHandledBytes / 4],

  ["A frame's head", wire.MAX_HEAD_BYTES],
  ['A body in the handshake', wire.MAX_HANDSHAKE_BODY_BYTES],
  ['A body from a stranger', wire.MAX_STRANGER_BODY_BYTES],
  ['A body, compressed', atp.maxBodyBytes],
  ['The least progress', atp.slowSenderBytes, atp.slowSenderMs],
  ['No traffic', atp.idleMs],
  ['Requests in flight', atp.maxRequestsInFlight],
  ['Waiting for a response', atp.requestMs, wire.MAX_REQUEST_TIMEOUT_MS],
  ['Silence', atp.reuseMs, atp.repeatableReuseMs],
  ['Bytes that one POST', MAX_PIECE_BYTES],
  ['A tunnel without', atp.tunnelExpiryMs],
  ['A passport', MAX_PASSPORT_ENTRIES, MAX_PASSPORT_LENGTH],

  ['Headers', http.maxHeaderSize],
  ['Time to send', http.headersTimeout, http.requestTimeout],
  ['No byte', http.idleTimeout],
  ['Searches from', SEARCH_RATE_LIMIT.burst, SEARCH_RATE_LIMIT.perSecond],
  ['Searches that wait', MAX_WAITING_SEARCHES, SEARCH_TIME_LIMIT_MS],

  ['Nesting', MAX_JSON_DEPTH],
  ['Values in a request', MAX_VALUES.request, MAX_VALUES.response],
  ['Values in a snapshot', MAX_SNAPSHOT_VALUES],
  ['Values in a digest', MAX_DIGEST_VALUES],
  ['Values that a sandboxed', MAX_REPORT_VALUES],

  ['CPU', sandbox.cpuMs],
  ['Memory', sandbox.memoryBytes],
  ['Stops', runtime.strikes, runtime.strikeWindowMs],
  ['Code', MAX_BUNDLE_LENGTH],
  ['State', runtime.stateSize, runtime.valueSize],
  ['A mailbox', runtime.mailboxCount, runtime.mailboxSize],
  ['Waiting for a reply', runtime.replyMs, runtime.futureReplyMs],
  ['Times that one message', runtime.passCount],
  ['Calls to the host', runtime.pendingCount],
  ['Alarms', runtime.traitCount, MAX_SCHEDULES],
  ['Writes and posts', runtime.stagedSize],
  ['Storage', runtime.storageSize],
  ['Context properties', runtime.propertyCount, runtime.propertySize],
  ['In one call of `Intl`', MAX_INTL_TEXT, MAX_INTL_SETTINGS, MAX_INTL_MARKS],
  ['Console output', runtime.logLines, runtime.logWindowMs],

  ['Ports', runtime.portCount],
  ['Undelivered posts', runtime.backlogCount, runtime.backlogSize],
  ['Posts in a port', runtime.backlogCount, runtime.backlogSize],
  ['Digests that wait', runtime.backlogCount * SENDERS_SHARE, runtime.backlogSize * SENDERS_SHARE],
  ['Routes on which', runtime.withdrawnCount],
  ['Names at a repository', runtime.nameCount],
  ['Addresses of a named', MAX_ADDRESSES],
  ['Addresses of a [shared', MAX_ANNOUNCED.addresses, MAX_ANNOUNCED.former, MAX_ANNOUNCED.length],
  ['Shared ports', runtime.portCount],
  ['A port turns', runtime.postPatienceMs],
  ['Changes in a digest', MAX_ENTRIES],
  ["A digest's JSON", DIGEST_SIZE_LIMIT],
  ['Its pages', DIGEST_CONTENT_LIMIT],

  ['An owner key', MAX_SUCCESSORS],
  ['Retired server keys', MAX_RETIRED],

  ['A page', site.PAGE_SIZE_LIMIT, site.ELEMENT_LIMIT, site.NESTING_LIMIT, DIGEST_CONTENT_LIMIT],
  ['Reading a page', site.PAGE_TIME_LIMIT_MS, site.READER_HEAP_LIMIT_MB * 2 ** 20],
  ['A sitemap', site.SITEMAP_SIZE_LIMIT, site.SITEMAP_ENTRY_LIMIT],
  ['robots.txt', site.ROBOTS_SIZE_LIMIT],
  ['A URL', site.URL_LENGTH_LIMIT],
  ['Symbolic links', FOLDER_LINK_LIMIT],
  ["A web server's answer", site.FETCH_TIME_LIMIT_MS, HEADER_SIZE_LIMIT],
  ['Requests at once', site.REQUESTS_PER_SITE, site.REQUESTS_PER_SERVER],
  ['Folders about which', site.FOLDERS_PER_ROUND],
  ["Visitors' calls", runtime.concurrentServices, runtime.concurrentServices / 2],
  ['[Restless pages]', SHARE.files, SHARE.bytes],
  ['[Old versions]', SPARE_LIMIT.bytes, SPARE_LIMIT.ms],
  ['A chain of links', site.DEPTH_LIMIT, site.QUERY_STEP_DEPTH],
  ['Repeated names', site.REPEATED_NAME_LIMIT, site.QUERY_VARIANT_LIMIT],

  ['Pages of a site', DEFAULT_MAX_PAGES, FOUND_SITE_PAGES],
  ['[Bytes]', CRAWL_DEFAULTS.maxBytes],
  ['Free space', DISK_RESERVE.bytes, DISK_RESERVE.share * 100],
  ['Connecting', CONNECTION_ATTEMPT_MS, CONNECT_TIME_LIMIT_MS],
];

const UNITS = { KiB: 2 ** 10, MiB: 2 ** 20, GiB: 2 ** 30, MB: 1e6, s: 1000, min: 60_000, h: 3_600_000, d: 86_400_000 };

/** In bytes, milliseconds or items. */
function figuresIn(cell: string) {
  const figures = cell.matchAll(/(\d+(?:,\d{3})*)(?: (\w+))?/g);
  return Array.from(figures, ([, digits, unit]) => Number(digits.replaceAll(',', '')) * (UNITS[unit] ?? 1));
}

describe('docs/reference/limits.md', () => {
  it('states what the code enforces, in every row', () => {
    const rows = fs
      .readFileSync(packageFile('docs/reference/limits.md'), 'utf8')
      .matchAll(/^\| (?!What|---)(.*?) \| (.*?) \|/gm);
    const stated = Array.from(rows, ([, what, limit], index) => [
      what.slice(0, ROWS[index]?.[0].length),
      ...figuresIn(limit),
    ]);
    expect(stated).to.deep.equal(ROWS);
  });
});
