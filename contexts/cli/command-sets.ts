import type { Command } from 'commander';

/** The commands that one module adds. */
export interface CommandSet {
  /** In the help. Without one, they stand under the heading before. */
  heading?: string;
  names: string[];
  load(): Promise<(program: Command) => void>;
}

/** In the order of the help. */
export const COMMAND_SETS: CommandSet[] = [
  {
    heading: 'Getting started:',
    names: ['demo'],
    load: async () => (await import('./commands/demo.ts')).addDemoCommand,
  },
  { names: ['new'], load: async () => (await import('./commands/new.ts')).addNewCommand },
  { names: ['run', 'draw'], load: async () => (await import('./commands/student.ts')).addStudentCommands },
  {
    heading: 'Servers:',
    names: ['serve', 'indexer', 'config', 'reload'],
    load: async () => (await import('./commands/servers.ts')).addServerCommands,
  },
  { names: ['console'], load: async () => (await import('./commands/console.ts')).addConsoleCommand },
  {
    heading: 'Consent:',
    names: ['id', 'trust', 'untrust', 'evict', 'usage', 'forget', 'invite', 'join', 'class'],
    load: async () => (await import('./commands/consent.ts')).addConsentCommands,
  },
  {
    heading: 'Aglets:',
    names: ['create', 'list', 'send', 'clone', 'dispatch', 'retract', 'deactivate', 'activate', 'dispose'],
    load: async () => (await import('./commands/aglets.ts')).addAgletCommands,
  },
  { names: ['logs'], load: async () => (await import('./commands/logs.ts')).addLogsCommand },
  {
    heading: 'Object ports:',
    names: ['ports', 'port', 'post', 'collect', 'outbox'],
    load: async () => (await import('./commands/ports.ts')).addPortCommands,
  },
  {
    heading: 'Web hosts:',
    names: ['notify', 'confirmed', 'well-known', 'dry-run', 'audit'],
    load: async () => (await import('./commands/hosting.ts')).addHostingCommands,
  },
  {
    heading: 'Indexing:',
    names: ['watch', 'unwatch', 'status', 'preview', 'sync', 'pages', 'changes', 'search'],
    load: async () => (await import('./commands/indexing.ts')).addIndexingCommands,
  },
  { names: ['migrate'], load: async () => (await import('./commands/migrate.ts')).addMigrateCommand },
  {
    heading: 'Discovery:',
    names: ['seed', 'scope', 'candidates', 'scouts'],
    load: async () => (await import('./commands/discovery.ts')).addDiscoveryCommands,
  },
  {
    heading: 'Steering the crawl:',
    names: ['region', 'explain'],
    load: async () => (await import('./commands/regions.ts')).addRegionCommands,
  },
  { names: ['profile'], load: async () => (await import('./commands/profiles.ts')).addProfileCommands },
  {
    heading: 'Passing changes on:',
    names: ['diff', 'token', 'webhook', 'indexnow'],
    load: async () => (await import('./commands/feeds.ts')).addFeedCommands,
  },
  {
    heading: 'A cluster of indexers:',
    names: ['members', 'reindex'],
    load: async () => (await import('./commands/cluster.ts')).addClusterCommands,
  },
  {
    heading: 'Recovery:',
    names: ['where', 'transfers', 'settle'],
    load: async () => (await import('./commands/custody.ts')).addCustodyCommands,
  },
  {
    names: ['backup', 'restore', 'restored'],
    load: async () => (await import('./commands/backups.ts')).addBackupCommands,
  },
  { names: ['key'], load: async () => (await import('./commands/keys.ts')).addKeyCommands },
];

/** Adds only the set that has the command, since loading all takes longer than most commands do. Without one, all. */
export async function addCommandsFor(program: Command, name = ''): Promise<void> {
  const own = COMMAND_SETS.find(({ names }) => names.includes(name));
  for (const { heading, load } of own ? [own] : COMMAND_SETS) {
    if (heading) program.commandsGroup(heading);
    (await load())(program);
  }
}
