import { addressOf, withIds } from '../../../../../atp/addresses/key-address.ts';
import { isOnePage } from '../../../../../lib/digest.ts';
import type { ReadingRules } from '../../../../../lib/services/site.ts';
import { checkPathPattern } from '../../../../../lib/watch-paths.ts';
import { checkCron, splitSchedule } from '../../../../common/time/cron.ts';
import { zoneFault } from '../../../../common/time/zones.ts';
import { parseDuration, parsePause } from '../../../../common/units.ts';
import type { IndexerCommands } from '../../../../indexer/commands/indexer-commands.ts';
import { DEFAULT_SCHEDULE } from '../../../../indexer/reports/reports.ts';
import type { Orders } from '../../../../indexer/repository/repository.ts';
import { RULE_LIMITS } from '../../../../sites/basics/limits.ts';
import { markedAsPage, normalizeWatchUrl, unmistakable } from '../../../../sites/basics/watch-url.ts';
import { normalRate } from '../../../../sites/crawler/schedule/request-rate.ts';
import { compileRules } from '../../../../sites/reader/html/rules.ts';
import { inField, parseCount } from '../in-field.ts';
import { WATCH_LABELS } from './form-words.ts';

type Field =
  | 'site'
  | 'page'
  /** `auto`, `push` or `crawl`. */
  | 'route'
  | 'via'
  /** `auto`, `manual` or `cron`. */
  | 'schedule'
  | 'cron'
  | 'timeZone'
  | 'maxDelay'
  | 'include'
  | 'exclude'
  | 'content'
  | 'ignore'
  | 'ignorePatterns'
  | 'keepHtml'
  | 'delay'
  | 'maxPages'
  | 'maxRequests';

/** The options of `aglets watch`, as they are typed. A list has an item on each line. */
export type WatchForm = Partial<Record<Field, string>>;

type WatchArguments = Parameters<IndexerCommands['watch']>[0];

/** An error names the field, as the form labels it. */
export function readWatchForm(form: WatchForm): WatchArguments {
  function read<Value>(field: Field, label: string, parse: (text: string) => Value): Value | undefined {
    const text = form[field]?.trim();
    return text ? inField(label, () => parse(text)) : undefined;
  }
  const paths = (text: string): string[] => linesOf(text).map(checkPathPattern);
  const site = read('site', 'Address', (text) => normalizeWatchUrl(form.page ? markedAsPage(text) : text));
  if (!site) throw new Error("Address: Give the site's address, such as https://example.org/");
  const schedule = form.schedule === 'cron' ? form.cron?.trim() : (form.schedule ?? DEFAULT_SCHEDULE);
  if (!schedule) throw new Error('Times: Give a cron expression, such as 0 3 * * *');
  const cronFault = form.schedule === 'cron' && checkCron(schedule);
  if (cronFault) throw new Error(`Times: ${cronFault}`);
  const content = read('content', WATCH_LABELS.content, String);
  const ignore = read('ignore', WATCH_LABELS.ignore, linesOf);
  // A space at either end of a regular expression is a part of it.
  const ignorePatterns = form.ignorePatterns?.trim() ? form.ignorePatterns.split(/\r?\n/).filter(isFilled) : undefined;
  inField(WATCH_LABELS.content, () => checkRules({ content }));
  inField(WATCH_LABELS.ignore, () => checkRules({ ignore }));
  inField(WATCH_LABELS['ignore-pattern'], () => checkRules({ ignorePatterns }));
  return {
    sites: [unmistakable(site)],
    pull: form.route === 'crawl',
    forbidsCrawl: form.route === 'push',
    via: read('via', WATCH_LABELS.via, addressOf),
    schedule,
    timeZone: read('timeZone', WATCH_LABELS['time-zone'], parseZone),
    maxDelayMs: read('maxDelay', WATCH_LABELS['max-delay'], parseDuration),
    delayMs: read('delay', WATCH_LABELS.delay, parsePause),
    maxPages: read('maxPages', WATCH_LABELS['max-pages'], parseCount),
    maxRequests: read('maxRequests', WATCH_LABELS['max-requests'], normalRate),
    rules: {
      include: read('include', WATCH_LABELS.include, paths),
      exclude: read('exclude', WATCH_LABELS.exclude, paths),
      content,
      ignore,
      ignorePatterns,
      keepHtml: form.keepHtml ? true : undefined,
    },
  };
}

/** The form that gives these orders again. */
export function watchFormOf({ site, host, routing, schedule, maxDelayMs, rules }: Orders): WatchForm {
  const via = routing ? routing.named : host;
  const isCron = schedule !== DEFAULT_SCHEDULE && schedule !== 'manual';
  const { zone, expression } = splitSchedule(schedule);
  return {
    site,
    page: isOnePage(site) ? 'on' : undefined,
    route: routing?.choice === 'crawl' ? 'crawl' : routing?.forbidsCrawl ? 'push' : 'auto',
    via: via && withIds(via),
    schedule: isCron ? 'cron' : schedule,
    cron: isCron ? expression : undefined,
    timeZone: zone,
    maxDelay: maxDelayMs === undefined ? undefined : `${maxDelayMs / 1000}s`,
    delay: routing?.delayMs?.toString(),
    maxPages: routing?.maxPages?.toString(),
    maxRequests: routing?.maxRequests,
    include: rules.include?.join('\n'),
    exclude: rules.exclude?.join('\n'),
    content: rules.content,
    ignore: rules.ignore?.join('\n'),
    ignorePatterns: rules.ignorePatterns?.join('\n'),
    keepHtml: rules.keepHtml ? 'on' : undefined,
  };
}

export function linesOf(text = ''): string[] {
  return text
    .split('\n')
    .filter(isFilled)
    .map((line) => line.trim());
}

function isFilled(line: string): boolean {
  return line.trim() !== '';
}

function checkRules(rules: Omit<ReadingRules, 'keepHtml' | 'select'>): void {
  const { count, length } = RULE_LIMITS;
  const lines = Object.values(rules).flatMap((rule) => rule ?? []);
  if (lines.length > count) throw new Error(`Give at most ${count} lines.`);
  if (lines.some((line) => line.length > length)) throw new Error(`Give at most ${length} characters on a line.`);
  compileRules(rules);
}

function parseZone(text: string): string {
  const fault = zoneFault(text);
  if (fault) throw new Error(fault);
  return text;
}
