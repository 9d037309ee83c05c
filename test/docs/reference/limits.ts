import { CONNECT_TIME_LIMIT_MS } from '../../../atp/http/connector.ts';
import { HEADER_SIZE_LIMIT } from '../../../atp/http/outgoing-http.ts';
import { MAX_RETIRED, MAX_SUCCESSORS } from '../../../atp/identity/key-history.ts';
import { MAX_PASSPORT_ENTRIES, MAX_PASSPORT_LENGTH } from '../../../atp/identity/passport-format.ts';
import * as wire from '../../../atp/limits.ts';
import { CONNECTION_ATTEMPT_MS } from '../../../atp/limits.ts';
import { MAX_PIECE_BYTES } from '../../../atp/tunnel/envelope.ts';
import { MAX_JSON_DEPTH } from '../../../contexts/common/json-excess.ts';
import { SEARCH_RATE_LIMIT } from '../../../contexts/indexer/search/public-search.ts';
import { MAX_WAITING_SEARCHES, SEARCH_TIME_LIMIT_MS } from '../../../contexts/indexer/search/search-index.ts';
import { FOUND_SITE_PAGES } from '../../../contexts/indexer/steering/discovery/adoption.ts';
import { MAX_BUNDLE_LENGTH } from '../../../contexts/runtime/bundler/bundle.ts';
import { DEFAULT_LIMITS as runtime } from '../../../contexts/runtime/core/limits.ts';
import { MAX_VALUES } from '../../../contexts/runtime/core/network/wire.ts';
import {
  MAX_DESCRIPTION_LENGTH,
  MAX_SCHEDULES,
  MAX_SERVICES,
  MAX_SNAPSHOT_VALUES,
} from '../../../contexts/runtime/core/resident/snapshot.ts';
import { NOTED_CALLS } from '../../../contexts/runtime/domains/guest/guest-link.ts';
import { MAX_INTL_MARKS, MAX_INTL_SETTINGS, MAX_INTL_TEXT } from '../../../contexts/runtime/domains/intl.ts';
import { DEFAULT_SANDBOX_LIMITS as sandbox } from '../../../contexts/runtime/domains/sandbox/sandbox-domain.ts';
import { MAX_OWNER_TYPES } from '../../../contexts/runtime/domains/sandbox/type-count.ts';
import { MAX_REPORT_VALUES } from '../../../contexts/runtime/domains/sandbox/worker-protocol.ts';
import { MAX_WATCHES } from '../../../contexts/runtime/services/directory/watches.ts';
import { SENDERS_SHARE } from '../../../contexts/runtime/services/ports/inbox.ts';
import { MAX_ADDRESSES, MAX_ANNOUNCED } from '../../../contexts/runtime/services/ports/methods.ts';
import { MAX_IMAGE_LENGTH } from '../../../contexts/runtime/wasm/image.ts';
import { ESTIMATES as estimates, MODULE_LIMITS as wasm } from '../../../contexts/runtime/wasm/limits.ts';
import { HTTP_LIMITS as http } from '../../../contexts/server/network/public-access.ts';
import * as site from '../../../contexts/sites/basics/limits.ts';
import { DISK_RESERVE } from '../../../contexts/sites/crawler/schedule/quota.ts';
import { CRAWL_DEFAULTS, DEFAULT_MAX_PAGES } from '../../../contexts/sites/crawler/settings.ts';
import { DIGEST_SIZE_LIMIT } from '../../../contexts/sites/digests/format.ts';
import { MAX_DIGEST_VALUES, MAX_ENTRIES } from '../../../contexts/sites/digests/schema.ts';
import { SPARE_LIMIT } from '../../../contexts/sites/records/spare-contents.ts';
import { FOLDER_LINK_LIMIT } from '../../../contexts/sites/sources/folder/document-root.ts';
import { SHARE } from '../../../contexts/sites/watching/restless-edits.ts';
import { SETTLE_TIMES as settle } from '../../../contexts/sites/watching/settle-times.ts';
import { MAX_CALL_BYTES } from '../../../contexts/tools/console/protocol.ts';
import { OWN_CONTENT_LIMITS as own } from '../../../lib/services/own-content.ts';
import { SELECTION_LIMITS as selection } from '../../../lib/services/selection.ts';
import { DIGEST_CONTENT_LIMIT } from '../../../lib/services/site.ts';
import { count, inUnits } from './markdown.ts';

const atp = wire.DEFAULT_ATP_LIMITS;

const size = inUnits({ bytes: 1, KiB: 2 ** 10, MiB: 2 ** 20, GiB: 2 ** 30 });
const megabytes = inUnits({ bytes: 1, MB: 1e6 });
const time = inUnits({ ms: 1, s: 1000, min: 60_000, h: 3_600_000, d: 86_400_000 });

export const limitsPage = (): string => `# Limits

Past a limit, the one request, connection, aglet or page fails, and the server goes on. These are the defaults. A host's
[policy](settings.md#policy) sets quotas for each owner, and an embedding program can change some limits on aglets and ports.
[Security](../internals/security.md) says what they do and do not protect against.

## Connections

An _address_ is an IPv4 address or an IPv6 /64. Loopback and configured proxies have no limit
for each address, since many clients share them. A peer is a _stranger_ on a connection until it, or a passport that it
shows there, has been admitted, or this server has asked something of it.

| What | Limit | Past it |
| --- | --- | --- |
| Connections of any kind | ${count(atp.maxSockets)} | A new one is dropped |
| ATP connections and tunnels | ${count(atp.maxConnections)} | ATP 403 |
| Connections from one address | ${count(atp.maxSocketsPerAddress)} | ATP 403, or HTTP 503 |
| Of those, the ones before a handshake or a first HTTP line | ${count(atp.maxOpeningsPerAddress)} | The oldest is dropped |
| Time for a handshake, or a first HTTP line | ${time(atp.handshakeMs)} | The connection ends |
| Unfinished frames, frames being inflated and unread responses, in all | ${size(atp.maxBufferedBytes)} | The address that holds most loses its fullest connection |
| Request bodies being worked on: in all; for one key; for strangers, beyond one body's worth each | ${size(atp.maxHandledBytes)}; ${size(atp.maxBytesInFlight)}; ${size(atp.maxHandledBytes / 4)} | ATP 403 |

## ATP

| What | Limit | Past it |
| --- | --- | --- |
| A frame's head | ${size(wire.MAX_HEAD_BYTES)} | The connection ends |
| A body in the handshake | ${size(wire.MAX_HANDSHAKE_BODY_BYTES)} | ATP 500 |
| A body from a stranger, compressed or not | ${size(wire.MAX_STRANGER_BODY_BYTES)} | The connection ends, before it is read or inflated. A sender knocks first |
| A body, compressed or not | ${size(atp.maxBodyBytes)} | The sender refuses it; a receiver ends the connection |
| The least progress of an unfinished frame | ${size(atp.slowSenderBytes)} each ${time(atp.slowSenderMs)} | The connection ends |
| No traffic and nothing outstanding, or a peer that has stopped reading | ${time(atp.idleMs)} | The connection ends |
| Requests in flight, for each connection and direction | ${count(atp.maxRequestsInFlight)} | The sender refuses it; a receiver answers ATP 403 |
| Waiting for a response | ${time(atp.requestMs)}, or up to ${time(wire.MAX_REQUEST_TIMEOUT_MS)} if the caller asks | The request fails, and may still be acted on |
| Silence from the peer | ${time(atp.reuseMs)}; ${time(atp.repeatableReuseMs)} for a post, which may repeat | New work gets a new connection |
| Bytes that one POST of a tunnel carries | ${size(MAX_PIECE_BYTES)} | The sender uses several |
| A tunnel without a POST | ${time(atp.tunnelExpiryMs)} | It ends |
| A passport | ${count(MAX_PASSPORT_ENTRIES)} entries, ${count(MAX_PASSPORT_LENGTH)} characters | The aglet cannot go on or clone there, and stays |

## Public HTTP

The middleware leaves all but the searches' limits to the application that mounts it.

| What | Limit | Past it |
| --- | --- | --- |
| Headers | ${size(http.maxHeaderSize)} | 431 |
| Time to send the headers; the whole request | ${time(http.headersTimeout)}; ${time(http.requestTimeout)} | 408 |
| No byte sent or read | ${time(http.idleTimeout)} | The connection ends |
| Searches from one address | ${count(SEARCH_RATE_LIMIT.burst)} at once, then ${count(SEARCH_RATE_LIMIT.perSecond)} a second | 429, with \`Retry-After\` |
| Searches that wait; the time for one, waiting included | ${count(MAX_WAITING_SEARCHES)}; ${time(SEARCH_TIME_LIMIT_MS)} | 503 |

## Nesting and width

JSON from a peer is measured before it is parsed. An aglet's own values travel inside it as text, and count as one.

| What | Limit | Past it |
| --- | --- | --- |
| Nesting of the JSON in a body, snapshot, bundle or digest | ${count(MAX_JSON_DEPTH)} | It is refused |
| Values in a request; in a response | ${count(MAX_VALUES.request)}; ${count(MAX_VALUES.response)} | ATP 300; the request fails |
| Values in a snapshot | ${count(MAX_SNAPSHOT_VALUES)} | The aglet is refused, and stays with its sender |
| Values in a digest | ${count(MAX_DIGEST_VALUES)} | It is set aside, with a line in the log |
| Values that a sandboxed aglet gives its host at once | ${count(MAX_REPORT_VALUES)} | \`LimitExceededException\` |

The objects in an aglet's state or message can be nested 1,000 deep in either domain. Beyond that the engine's stack
decides, and the failure is a \`NotSerializableException\`. A trusted aglet may be able to write what a sandbox cannot read.

## Aglets

| What | Limit | Past it |
| --- | --- | --- |
| CPU between two waits for the host (sandbox) | ${time(sandbox.cpuMs)} | The aglet is stopped, and goes on from its checkpoint |
| Memory for all of one owner's aglets (sandbox) | ${size(sandbox.memoryBytes)} | All of them go on from their checkpoints |
| Stops | ${count(runtime.strikes)} in ${time(runtime.strikeWindowMs)} | It is quarantined, state intact, until \`aglets activate\` |
| Code | ${size(MAX_BUNDLE_LENGTH)} | It is not loaded |
| States kept of one owner's aglets that have left | ${size(runtime.keptStateSize)}, within its quota of storage | The oldest go. So does each at the first daily sweep after a day |
| State; one message, reply or post | ${size(runtime.stateSize)}; ${size(runtime.valueSize)} | \`LimitExceededException\` |
| A mailbox | ${count(runtime.mailboxCount)} messages or ${size(runtime.mailboxSize)} | The same |
| Waiting for a reply; for a future reply | ${time(runtime.replyMs)}; ${time(runtime.futureReplyMs)} | The same |
| Times that one message is delegated or queued again on a server | ${count(runtime.passCount)} | The same |
| Calls to the host, timers or open replies, each | ${count(runtime.pendingCount)} | The same |
| Alarms, priorities, protections or subscriptions, each; cron schedules among the alarms | ${count(runtime.traitCount)}; ${count(MAX_SCHEDULES)} | The same |
| Services in the directory; the text of a description; watches | ${count(MAX_SERVICES)}; ${count(MAX_DESCRIPTION_LENGTH)} characters; ${count(MAX_WATCHES)} | The same |
| Writes and posts between two checkpoints | ${size(runtime.stagedSize)} | The same |
| Storage, for each owner; a visitor's states and the posts in its ports count too | ${size(runtime.storageSize)} | The same |
| Context properties, for each owner; the text of one | ${count(runtime.propertyCount)}; ${count(runtime.propertySize)} characters | The same |
| In one call of \`Intl\` or a locale method, characters of text; of locales and options, or of a number; of combining marks in a row | ${count(MAX_INTL_TEXT)}; ${count(MAX_INTL_SETTINGS)}; ${count(MAX_INTL_MARKS)} | The same |
| Console output, or uncaught errors, each | ${count(runtime.logLines)} lines in ${time(runtime.logWindowMs)} | Further lines are left out. Less is kept |
| Calls to the host whose line an error can name, after an aglet starts or a call fails | ${count(NOTED_CALLS)} | The next error has no line. \`aglets run\` and test networks have no such limit |

## WebAssembly

[Modules](webassembly.md) share the CPU and memory limits of their aglets. These hold in both domains:

| What | Limit | Past it |
| --- | --- | --- |
| A module | ${size(wasm.bytes)} | The aglet does not compile, and a host refuses the module |
| Its functions; function types; slots in tables | ${count(wasm.functions)}; ${count(wasm.types)}; ${count(wasm.tableSlots)} | The same |
| Its imports, exports or globals, each | ${count(wasm.names)} | The same |
| A function's code; its loops; its parameters or results | ${size(wasm.functionBytes)}; ${count(wasm.loops)}; ${count(wasm.values)} | The same |
| A function's _weight_: its variables times its branches, of which a loop counts as ${count(wasm.loopWeight)} | ${count(wasm.functionWeight)} | The same |
| An instance's memory in the state, compressed and in base64 | ${size(MAX_IMAGE_LENGTH)} | \`NotSerializableException\` |

In the sandbox, this counts against the owner:

| For | Memory | CPU |
| --- | --- | --- |
| A module, from its first use until its code is unloaded | ${count(estimates.bytesPerByte)} times its size, and at least ${size(estimates.leastBytes)} | The time to check and compile it |
| Optimizing it, which V8 does on other threads | For the heaviest function, ${count(estimates.bytesPerWeight)} bytes times its weight and ${count(estimates.bytesPerFunctionByte)} times its size | ${estimates.microsecondsPerByte} µs for each byte of code, and ${estimates.microsecondsPerWeight} µs for each unit of weight |
| An instance | Its memory, and ${count(estimates.bytesPerEntry)} bytes for each function and slot; at least ${size(estimates.leastBytes)} | The time of its start and its calls |

V8 keeps each distinct function type until the server stops. Once an owner's modules have had about ${count(MAX_OWNER_TYPES)}, one with a
further type fails with \`LimitExceededException\`.

## Ports and digests

| What | Limit | Past it |
| --- | --- | --- |
| Ports, for each owner; the operator has no limit | ${count(runtime.portCount)} | \`LimitExceededException\` |
| Undelivered posts, for each owner | ${count(runtime.backlogCount)} or ${size(runtime.backlogSize)} | The same |
| Posts in a port | ${count(runtime.backlogCount)} or ${size(runtime.backlogSize)} | The sender keeps the post, and tries again later |
| Digests that wait from one detector; the indexer takes them from each in turn | ${count(runtime.backlogCount * SENDERS_SHARE)} or ${size(runtime.backlogSize * SENDERS_SHARE)} | The same |
| Routes on which senders that are not admitted have withdrawn a post | ${count(runtime.withdrawnCount)} | They get their answer, but it is not recorded |
| Names at a repository, for each owner | ${count(runtime.nameCount)} | \`LimitExceededException\` |
| Addresses of a named port | ${count(MAX_ADDRESSES)} | \`IllegalArgumentException\` |
| Addresses of a shared port | ${count(MAX_ANNOUNCED.addresses)}, and ${count(MAX_ANNOUNCED.former)} former ones, of ${count(MAX_ANNOUNCED.length)} characters each | \`IllegalArgumentException\` |
| Shared ports that one owner has announced to a server | ${count(runtime.portCount)} | \`LimitExceededException\` |
| A port turns a post down for a reason that may pass | ${time(runtime.postPatienceMs)} | The post is set aside |
| Changes in a digest, or failures | ${count(MAX_ENTRIES)} | It is set aside, with a line in the log |
| A digest's JSON, decompressed | ${megabytes(DIGEST_SIZE_LIMIT)} | The same |
| Its pages once rebuilt, or the bases that they build on | ${megabytes(DIGEST_CONTENT_LIMIT)} | The same |

## Keys

| What | Limit | Past it |
| --- | --- | --- |
| An owner key's replacements | ${count(MAX_SUCCESSORS)} | \`key replace owner\` is refused |
| Retired server keys that a handshake names | ${count(MAX_RETIRED)} | A peer that has missed more does not refuse the older ones |

[The audit log](../guide/web-hosts/visitors.md) and [\`/.well-known/aglets\`](http.md#well-knownaglets) have limits of their own.

## Sites

| What | Limit | Past it |
| --- | --- | --- |
| A page | ${megabytes(site.PAGE_SIZE_LIMIT)}, ${count(site.ELEMENT_LIMIT)} elements, ${count(site.NESTING_LIMIT)} deep, ${megabytes(DIGEST_CONTENT_LIMIT)} of text and links | It is reported as failed, like an unreadable file. The index keeps what it had |
| Reading a page | ${time(site.PAGE_TIME_LIMIT_MS)}, ${size(site.READER_HEAP_LIMIT_MB * 2 ** 20)} | The same |
| A detector's queries; the URLs in a call that has any; what they find on a page | ${count(selection.queries)}; ${count(selection.urls)}; ${count(selection.length)} characters | The call fails; the same; the page is reported as failed |
| A detector's own title, description or text, each; its links | ${count(own.text)} characters; ${count(own.links)} | The page is reported as failed |
| A page's fields; the items of one; a text in one | ${count(own.fields)}; ${count(own.listItems)}; ${count(own.fieldText)} characters | The same |
| A PDF or office file; the parts of one that are unzipped, which pictures are not | ${megabytes(site.DOCUMENT_SIZE_LIMIT)}; ${megabytes(site.UNZIPPED_SIZE_LIMIT)} | The same |
| Reading a [document](documents.md); further memory for a PDF | ${time(site.DOCUMENT_TIME_LIMIT_MS)}; ${size(site.PDF_MEMORY_LIMIT_MB * 2 ** 20)} | The same |
| A sitemap | ${size(site.SITEMAP_SIZE_LIMIT)} unpacked, ${count(site.SITEMAP_ENTRY_LIMIT)} entries | The sitemap, or its further entries, are passed over |
| robots.txt | ${count(site.ROBOTS_SIZE_LIMIT)} bytes | The rest is passed over |
| A URL | ${count(site.URL_LENGTH_LIMIT)} characters | It is not followed |
| Symbolic links to folders in one URL, which may come back to a folder once | ${count(FOLDER_LINK_LIMIT)} | It is not a page |
| A web server's answer | ${time(site.FETCH_TIME_LIMIT_MS)}; ${size(HEADER_SIZE_LIMIT)} of headers | The page fails |
| Requests at once for a site; for all the sites of a web server | ${count(site.REQUESTS_PER_SITE)}; ${count(site.REQUESTS_PER_SERVER)} | Further ones wait |
| Folders about which a site's web server is asked in a quarter of an hour | ${count(site.FOLDERS_PER_ROUND)} | They take turns |
| Visitors' calls at work on a site; one owner's | ${count(runtime.concurrentServices)}; ${count(runtime.concurrentServices / 2)} | Further ones wait, for that site only |
| Restless pages that are reported in a second | ${count(SHARE.files)}, or about ${megabytes(SHARE.bytes)} | The others wait their turn |
| Old versions of a site's pages, beyond 3 of each for each indexer | ${megabytes(SPARE_LIMIT.bytes)}, for ${time(SPARE_LIMIT.ms)} | The oldest go. A visitor that asks for one is told to read the page again |
| A chain of links from the start page or a sitemap | ${count(site.DEPTH_LIMIT)}; one that changes only the query counts as ${count(site.QUERY_STEP_DEPTH)} | The link is not followed, and the host's log and the indexer's \`sync\` say so. A sitemap may list it |
| Repeated names in a linked path, as in \`/a/a/a/a/\`; its query strings | ${count(site.REPEATED_NAME_LIMIT)}; ${count(site.QUERY_VARIANT_LIMIT)} | The same |

## Watching a folder

An edit is reported, and a \`sync\` goes on, once the folder has been quiet. Other files count as activity too.

| After | Quiet for |
| --- | --- |
| One or two pages were written | ${time(settle.editMs)} |
| More pages, a folder, a sitemap, robots.txt or the root changed | ${time(settle.deployMs)} |
| A page or folder is gone, a page opens \`<html>\` without closing it, or a page or a file that came with one is empty | ${time(settle.unfinishedMs)} |

A folder that has not been quiet for ${time(settle.longestMs)} is reported as it is. A file that goes on changing for ${time(settle.restlessMs)}, such as
a log, is _restless_ and holds up no other edit. Nor does a stream of uploads, unless it begins together with the edit:
then it looks like a deploy.

If the system has no more watches, the host polls, for at most half of its time. On a large site it may then miss a delay
of a few seconds. Edits that a watch has missed are found by the next look at every page, which by default comes every
15 minutes.

## Crawling

A crawl has the limits of a site, but for the time and number of requests. By either route, a site may have 50,000 sitemaps,
of which at most 10 in a row may name or redirect to the next.

| What | Default | Set by | Past it |
| --- | --- | --- | --- |
| Pages of a site | ${count(DEFAULT_MAX_PAGES)}; ${count(FOUND_SITE_PAGES)} if discovery has found it | \`watch --max-pages\` | The site is \`limited\`: nothing new is fetched, and known pages are kept up |
| Bytes of a site | ${size(CRAWL_DEFAULTS.maxBytes)} | \`--crawl-max-bytes\` | The same |
| Free space on the indexer's disk | ${size(DISK_RESERVE.bytes)}, or ${count(DISK_RESERVE.share * 100)}% if that is less | | The same, for every crawl |
| Connecting to one address of a host; to any | ${time(CONNECTION_ATTEMPT_MS)}; ${time(CONNECT_TIME_LIMIT_MS)} | | The next is tried; the request fails |

[Budgets, seeds, regions and profiles](steering.md) have limits of their own.

## The console

| What | Limit |
| --- | --- |
| A pasted or uploaded aglet | ${size(MAX_CALL_BYTES)} |
| An aglet's fields | 2,000 values are shown, and none of a state over 2 MiB |
| Your aglets that have left or ended | The last 10,000 are listed |
| Keys that ask for admission | Those among the last 2,000 refusals |
| The totals and filters of over 100 sites | Up to a minute old. The rows shown are current |`;
