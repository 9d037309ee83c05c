import type { Command } from 'commander';

/** The commands that one module adds. */
interface CommandSet {
  names: string[];
  load(): Promise<{ addCommands(program: Command): void }>;
}

/** By the headings of the help, and in its order. */
export const COMMAND_SETS: Record<string, CommandSet[]> = {
  'Getting started': [
    { names: ['demo'], load: () => import('./commands/start/demo.ts') },
    { names: ['new'], load: () => import('./commands/start/new.ts') },
    { names: ['run', 'draw'], load: () => import('./commands/start/student.ts') },
  ],
  Servers: [
    { names: ['serve', 'indexer'], load: () => import('./commands/servers/servers.ts') },
    { names: ['config', 'reload'], load: () => import('./commands/servers/config.ts') },
    { names: ['console'], load: () => import('./commands/servers/console.ts') },
  ],
  Consent: [
    { names: ['id'], load: () => import('./commands/consent/id.ts') },
    { names: ['trust', 'forget'], load: () => import('./commands/consent/trust.ts') },
    { names: ['untrust', 'evict', 'usage'], load: () => import('./commands/consent/visitors.ts') },
    { names: ['invite', 'join', 'class'], load: () => import('./commands/consent/classes.ts') },
  ],
  Aglets: [
    {
      names: ['create', 'list', 'send', 'clone', 'dispatch', 'retract', 'deactivate', 'activate', 'dispose'],
      load: () => import('./commands/aglets/aglets.ts'),
    },
    { names: ['logs'], load: () => import('./commands/aglets/logs.ts') },
  ],
  'Object ports': [
    { names: ['ports', 'port'], load: () => import('./commands/ports/ports.ts') },
    { names: ['post', 'collect'], load: () => import('./commands/ports/posting.ts') },
    { names: ['outbox'], load: () => import('./commands/ports/outbox.ts') },
  ],
  'Web hosts': [
    { names: ['notify'], load: () => import('./commands/hosting/notify.ts') },
    { names: ['confirmed'], load: () => import('./commands/hosting/confirmed.ts') },
    { names: ['well-known'], load: () => import('./commands/hosting/well-known.ts') },
    { names: ['dry-run'], load: () => import('./commands/hosting/dry-run.ts') },
    { names: ['audit'], load: () => import('./commands/hosting/audit.ts') },
  ],
  Indexing: [
    { names: ['watch', 'unwatch', 'preview'], load: () => import('./commands/indexing/watches.ts') },
    { names: ['status'], load: () => import('./commands/indexing/status.ts') },
    { names: ['sync'], load: () => import('./commands/indexing/sync.ts') },
    { names: ['pages', 'changes'], load: () => import('./commands/indexing/pages.ts') },
    { names: ['remove'], load: () => import('./commands/indexing/remove.ts') },
    { names: ['search'], load: () => import('./commands/indexing/search.ts') },
    { names: ['profile'], load: () => import('./commands/indexing/profiles.ts') },
  ],
  Crawling: [
    { names: ['seed', 'scope', 'candidates'], load: () => import('./commands/crawling/discovery.ts') },
    { names: ['scouts'], load: () => import('./commands/crawling/scouts.ts') },
    { names: ['region'], load: () => import('./commands/crawling/regions.ts') },
    { names: ['explain'], load: () => import('./commands/crawling/explain.ts') },
  ],
  'Passing changes on': [
    { names: ['diff', 'token', 'webhook', 'indexnow'], load: () => import('./commands/indexing/feeds.ts') },
  ],
  'A cluster of indexers': [
    { names: ['members', 'reindex'], load: () => import('./commands/indexing/cluster.ts') },
    { names: ['migrate'], load: () => import('./commands/indexing/migrate.ts') },
  ],
  Recovery: [
    { names: ['where', 'transfers', 'settle'], load: () => import('./commands/recovery/custody.ts') },
    { names: ['backup', 'restore', 'restored'], load: () => import('./commands/recovery/backups.ts') },
    { names: ['key'], load: () => import('./commands/recovery/keys.ts') },
  ],
};

/** Adds only the set that has this command, since loading all takes longer than most commands do. False if none has. */
export async function addCommandsFor(program: Command, name = ''): Promise<boolean> {
  const own = Object.values(COMMAND_SETS)
    .flat()
    .find(({ names }) => names.includes(name));
  if (own) (await own.load()).addCommands(program);
  return own !== undefined;
}

export async function addAllCommands(program: Command): Promise<void> {
  for (const [heading, sets] of Object.entries(COMMAND_SETS)) {
    program.commandsGroup(`${heading}:`);
    for (const { load } of sets) (await load()).addCommands(program);
  }
}
