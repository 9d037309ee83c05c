import {
  ABSENCE_REASONS,
  type Examination,
  exclusionOf,
  FutureReply,
  type PageContent,
  type PageReading,
  type Site,
  type WatchRules,
} from 'aglets';

const SEARCH = { pages: 64, ms: 2500 };
const NOT_REACHED = 'its host has not come to it yet. Ask again, or wait for the first pass with `aglets sync`';

/** One page as these rules see it. Nothing is reported or remembered. */
export async function examine(site: Site, url: string, rules: WatchRules, isWalked: boolean): Promise<Examination> {
  const exclusion = exclusionOf(url, rules);
  if (exclusion) return { reason: exclusion };
  const reading = await (isWalked ? read : seek)(site, url, { ...rules, keepHtml: false });
  if (!reading) return { reason: NOT_REACHED };
  if (reading.status === 'failed') return { reason: `it cannot be read: ${reading.reason}` };
  if (reading.status !== 'page') return { reason: ABSENCE_REASONS[reading.reason] };
  const [content] = await site.getContents([reading.version]);
  return { content: content as PageContent };
}

async function read(site: Site, url: string, rules: WatchRules): Promise<PageReading> {
  return (await site.read([url], rules))[0] as PageReading;
}

/** A host shows only pages that it has found, so this walks the site for a while. The host keeps what it finds. */
async function seek(site: Site, url: string, rules: WatchRules): Promise<PageReading | undefined> {
  const deadline = Date.now() + SEARCH.ms;
  const survey = new FutureReply(site.survey());
  await survey.waitForReply(SEARCH.ms);
  if (survey.isAvailable()) await survey.getReply();
  for (let cursor = ''; ; ) {
    const reading = await read(site, url, rules);
    if (reading.status !== 'absent' || reading.reason !== 'missing') return reading;
    if (Date.now() >= deadline) return undefined;
    const listed = await site.changedSince(cursor, SEARCH.pages);
    if (listed.urls.length === 0) return reading;
    await site.read(listed.urls, rules);
    cursor = listed.cursor;
  }
}
