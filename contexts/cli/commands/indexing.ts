import type { Command } from 'commander';
import { describeBytes, describeCounts, describeHold, describePages, type SyncReport } from '../../indexer/reports.ts';
import { DEFAULT_SEARCH_LIMIT, MAX_SEARCH_LIMIT, MAX_SEARCH_OFFSET } from '../../indexer/search/search-index.ts';
import { control } from '../control-client.ts';
import { addCommand, type CommonOptions, folderOf, many, nonEmpty, siteUrl, wholeNumber } from '../options.ts';
import { describeShortfall } from '../reports/crawl-status.ts';
import { printSearchResults } from '../reports/search-results.ts';
import { fail, oneLine, ProgressLine, print, printJson, printJsonList, warn } from '../terminal.ts';
import { followChanges } from './feeds.ts';
import { printAdvice } from './profiles.ts';
import { addWatchCommands } from './watches.ts';

export function addIndexingCommands(program: Command): void {
  addWatchCommands(program);

  addCommand(program, 'sync', 'look at sites now, and wait until the index shows the result')
    .argument('[url...]', 'the sites (default: all)', many(siteUrl))
    .option('--allow-removals', 'remove pages even if much of a site has vanished')
    .action(sync);

  addCommand(program, 'pages', 'list the indexed pages')
    .argument('[url]', 'a site (default: all)', siteUrl)
    .option('--html', 'with their source, where the watch has --keep-html')
    .action(pages);

  addCommand(program, 'changes', 'print the feed of added, modified and removed pages')
    .option('--since <seq>', 'only entries after this one', wholeNumber(0), 0)
    .option('--follow', 'go on printing entries as they come, as JSON Lines')
    .action((options) => (options.follow ? followChanges(options) : changes(options)));

  addCommand(program, 'search', 'search the index')
    .argument('<query...>', 'words, "phrases" and -exclusions; put -- before a query that has a word such as --force')
    .allowUnknownOption()
    .option('--site <url>', 'only this site', siteUrl)
    .option('--limit <number>', 'how many results', wholeNumber(1, MAX_SEARCH_LIMIT), DEFAULT_SEARCH_LIMIT)
    .option('--offset <number>', 'how many results to skip', wholeNumber(0, MAX_SEARCH_OFFSET), 0)
    .option('--profile <token>', 'search as the person who has this token from `aglets profile new`', nonEmpty)
    .action(
      async (
        words: string[],
        options: CommonOptions & { site?: string; limit: number; offset: number; profile?: string },
        command: Command,
      ) => {
        refuseUnknownOptions(words, command);
        const { site, limit, offset, profile: token } = options;
        const query = { text: words.join(' '), site, limit, offset };
        const personal = token ? await control(folderOf(options), 'personalSearch', { ...query, token }) : undefined;
        const found = personal ?? (await control(folderOf(options), 'search', query));
        if (options.json) printJson(found);
        else {
          printSearchResults(found);
          const next = offset + limit;
          if (next < found.total && next <= MAX_SEARCH_OFFSET) print(`For more, use --offset ${next}`);
          if (personal) printAdvice(personal);
        }
      },
    );
}

/** In a query, `-word` is an exclusion. But `--word` is more likely a misspelt option, unless it follows `--`. */
function refuseUnknownOptions(words: string[], command: Command): void {
  const literals = process.argv.includes('--') ? process.argv.slice(process.argv.indexOf('--')) : [];
  const option = words.find((word) => /^--\S+$/.test(word) && !literals.includes(word));
  if (option) command.error(`error: unknown option '${option}'. To search for it, put -- before the query.`);
}

async function sync(sites: string[], options: CommonOptions & { allowRemovals?: boolean }): Promise<void> {
  const progress = new ProgressLine();
  const args = { sites, allowRemovals: options.allowRemovals ?? false };
  const reports = await control(folderOf(options), 'sync', args, (text) => progress.show(text)).finally(() =>
    progress.clear(),
  );
  if (options.json) printJson(reports);
  for (const report of reports) {
    const { site, error, pages, bytes } = report;
    if (!error && !options.json)
      print(`${site}: ${describeCounts(report)}; ${describePages(pages)} indexed; ${describeBytes(bytes)} of digests`);
    tellOfTrouble(report);
  }
}

function tellOfTrouble({ site, error, pages, heldRemovals, failures, failureCount, crawl }: SyncReport): void {
  const shortfall = crawl && describeShortfall(site, crawl);
  if (shortfall) warn(shortfall);
  for (const { url, reason } of failures)
    warn(oneLine(`${url} was passed over, and the index keeps what it had: ${reason}`));
  if (failureCount > failures.length) warn(`… and ${describePages(failureCount - failures.length)} more.`);
  if (error) fail(`Cannot check ${site}: ${oneLine(error)}`);
  else if (heldRemovals > 0) fail(describeHold(site, heldRemovals));
  else if (pages === 0)
    warn(`${site} has no public page. It needs an index.html or a sitemap, which robots.txt must allow.`);
}

async function pages(site: string | undefined, options: CommonOptions & { html?: boolean }): Promise<void> {
  const batches = inBatches((last?: { url: string; title: string; html?: string | null }) =>
    control(folderOf(options), 'pages', { site, after: last?.url, withHtml: options.html }),
  );
  if (options.json) return printJsonList(batches);
  if (options.html) {
    for await (const batch of batches)
      for (const { url, html } of batch) print(`${oneLine(url)}\n${html ?? '(Its watch has no --keep-html.)'}\n`);
    return;
  }
  await printLines(batches, ({ url, title }) => `${url}  ${title}`, 'No pages are indexed yet.');
}

async function changes(options: CommonOptions & { since: number }): Promise<void> {
  const batches = inBatches((last?: { seq: number; change: string; url: string }) =>
    control(folderOf(options), 'changes', { since: last?.seq ?? options.since }),
  );
  if (options.json) return printJsonList(batches);
  await printLines(
    batches,
    ({ seq, change, url }) => `${String(seq).padStart(6)}  ${change.padEnd(8)}  ${url}`,
    'No changes.',
  );
}

async function* inBatches<Item>(after: (last?: Item) => Promise<Item[]>): AsyncGenerator<Item[]> {
  for (let batch = await after(); batch.length > 0; batch = await after(batch.at(-1))) yield batch;
}

async function printLines<Item>(
  batches: AsyncIterable<Item[]>,
  lineOf: (item: Item) => string,
  ifNone: string,
): Promise<void> {
  let isEmpty = true;
  for await (const batch of batches) {
    isEmpty = false;
    print(batch.map((item) => oneLine(lineOf(item))).join('\n'));
  }
  if (isEmpty) warn(ifNone);
}
