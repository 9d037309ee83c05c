import type { RegionCommands } from '../../crawler/regions/region-commands.ts';
import type { IndexerCommands } from '../../indexer/indexer-commands.ts';
import { type ConsoleParts, pickCommands } from '../server/parts.ts';
import { type SiteCalls, siteCalls } from './indexer/sites.ts';
import { type SteeringCalls, steeringCalls } from './indexer/steering.ts';

const COMMANDS = [
  'sync',
  'unwatch',
  'holds',
  'approveRemovals',
  'remove',
  'feed',
  'wholeChange',
  'activity',
  'removeRegion',
  'trimRegion',
] as const;

type Commands = IndexerCommands & RegionCommands;

export type IndexerCalls = Pick<Commands, (typeof COMMANDS)[number]> & SiteCalls & SteeringCalls;

export function indexerCalls({ commands: all, changed, onClose }: ConsoleParts): Partial<IndexerCalls> {
  if (!all.watch) return {};
  const commands = all as unknown as Commands;
  const closing = new AbortController();
  onClose(() => closing.abort());
  void commands.news({}, { signal: closing.signal, progress() {}, item: async (topic) => changed(String(topic)) });
  return { ...pickCommands(commands, COMMANDS), ...siteCalls(commands), ...steeringCalls(commands) };
}
