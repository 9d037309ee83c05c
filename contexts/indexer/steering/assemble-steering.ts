import type { RoleServer } from '../../server/role.ts';
import type { Basics } from '../assembly/basics.ts';
import type { Watching } from '../assembly/watching.ts';
import type { IndexerCommands } from '../commands/indexer-commands.ts';
import type { BuiltInAglets } from './built-in-aglets.ts';
import type { ProbingOptions } from './discovery/site-discovery.ts';
import { SiteDiscovery } from './discovery/site-discovery.ts';
import { SqliteCandidateStore } from './discovery/sqlite-candidate-store.ts';
import { Profiles } from './profiles/profiles.ts';
import { InterestBoard } from './regions/interest-board.ts';
import { startRegions } from './regions/start-regions.ts';
import { scoutCommands } from './scouting/assemble-scouting.ts';
import type { Scouting } from './scouting/scouting.ts';

interface SteeringParts {
  builtIns: BuiltInAglets;
  scouting: Scouting;
  watching: Watching;
  commands: IndexerCommands;
  probing?: ProbingOptions;
}

/** Joins regions, discovery and profiles to an indexer that works without them. */
export async function assembleSteering({ folder, hooks, store }: RoleServer, basics: Basics, parts: SteeringParts) {
  const { backend, repository, intake, crawler, tasks, clock, warn } = basics;
  const { builtIns, scouting, watching, commands, probing } = parts;
  const { search, status } = commands;
  const interests = new InterestBoard();
  const regions = startRegions({ store, hooks, interests, crawler, status, clock, log: warn });
  const discovery = new SiteDiscovery({
    builtIns,
    repository,
    intake,
    tasks,
    hooks,
    store: new SqliteCandidateStore(folder.file('candidates.db')),
    fetcher: crawler.fetcher,
    watches: { watchCopies: watching.watchCopies, waitlist: watching.waitlist, watch: commands.watch },
    scout: ({ site, page }) => scouting.enter(site, 'waiting', page),
    options: probing,
  });
  scouting.onJudged((site) => discovery.crawl(site));
  await discovery.load();
  const profiles = new Profiles({ builtIns, store, board: interests, search, index: backend.index, clock, warn });
  hooks.onStop(() => profiles.close());
  return {
    onSearch: regions.hear,
    profiles,
    commands: { ...scoutCommands(scouting), ...regions.commands, ...discovery.commands, ...profiles.commands },
  };
}
