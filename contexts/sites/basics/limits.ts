/** A page's file. */
export const PAGE_SIZE_LIMIT = 16_000_000;
/** Elements open at once. Browsers stop nesting at the same depth. */
export const NESTING_LIMIT = 512;
/** Elements in a page. It keeps the tree well inside the reader's heap. */
export const ELEMENT_LIMIT = 400_000;
export const PAGE_TIME_LIMIT_MS = 10_000;
export const READER_HEAP_LIMIT_MB = 512;
/** For a visitor's selectors, and for its patterns. */
export const RULE_LIMITS = { count: 100, length: 1000 };

/** A PDF or an office file. */
export const DOCUMENT_SIZE_LIMIT = 50_000_000;
/** The parts of an office file that are read. Its pictures are not among them. */
export const UNZIPPED_SIZE_LIMIT = 64_000_000;
export const DOCUMENT_TIME_LIMIT_MS = 30_000;
/** It lies outside the reader's heap. */
export const PDF_MEMORY_LIMIT_MB = 256;

/** These three are the sitemap protocol's own. */
export const URL_LENGTH_LIMIT = 2048;
export const SITEMAP_SIZE_LIMIT = 52_428_800;
export const SITEMAP_ENTRY_LIMIT = 50_000;
/** Sitemaps in a row that name, or redirect to, the next. */
export const SITEMAP_DEPTH_LIMIT = 10;

/** The least that RFC 9309 lets a reader stop at. */
export const ROBOTS_SIZE_LIMIT = 512_000;

/** For one answer of a web server, from sending the request to the end of the body. */
export const FETCH_TIME_LIMIT_MS = 20_000;
export const REQUESTS_PER_SITE = 4;
export const REQUESTS_PER_SERVER = 8;
/** For how many folders a web server is asked in a quarter of an hour. Some sites have one for each page. */
export const FOLDERS_PER_ROUND = 5000;

/** Links in a row from the start page or a sitemap. One that changes only the query, as a calendar's does, counts more. */
export const DEPTH_LIMIT = 1000;
export const QUERY_STEP_DEPTH = 5;
/** The depth of what only an alias leads to. An alias that deep leads nowhere, so copies cannot multiply. */
export const ALIAS_DEPTH = 500;
/** Names in a path that have occurred in it before. */
export const REPEATED_NAME_LIMIT = 3;
/** Query strings that links may add to one path, not counting aliases. */
export const QUERY_VARIANT_LIMIT = 5000;
