import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { ProxySettings } from '../../../atp/connections/proxy-settings.ts';
import { TlsSettings } from '../../../atp/connections/tls.ts';
import type { CommandRun } from '../../common/control-protocol.ts';
import { releaseClosedDatabases } from '../../common/sqlite/closed-files.ts';
import { type PolicySources, prospectOf } from '../../runtime/services/policy/effective.ts';
import { Store } from '../../runtime/store/store.ts';
import type { DataFolder } from '../../server/data-folder.ts';
import { readTlsFiles } from '../../server/network/tls-files.ts';
import { type DryRunQuery, type DryRunResult, dryRunCommands } from '../../sites/commands/dry-run-command.ts';
import type { SiteOffer } from '../../sites/sources/locations.ts';
import { WebHost } from '../../sites/web-host.ts';
import { loadSettings } from '../config/load.ts';

type StoredTrust = Pick<PolicySources, 'trust' | 'former'>;

export interface Trial {
  folder: DataFolder;
  /** The config file, if it is not the folder's own. */
  file?: string;
  sites?: SiteOffer[];
  warn(text: string): void;
}

/** A dry run with no server, for a host that has yet to decide on one. It leaves nothing behind. */
export async function dryRunAlone(trial: Trial, query: DryRunQuery, run: CommandRun): Promise<DryRunResult> {
  const { folder, file, sites: given, warn } = trial;
  const loaded = await loadSettings({ data: folder.path, file, flags: given && { sites: given } });
  const { sites, policy: config, trust: declared } = loaded.settings;
  if (sites.length === 0) {
    throw new Error(`No server is running on ${folder.path}, and no site is configured. Give --site URL=SOURCE.`);
  }
  const trustIn = (owner: string): StoredTrust => {
    const [stored, declaration] = [storedTrust(folder, owner), declared.find(({ key }) => key === owner)];
    if (!declaration) return stored;
    const known = stored.trust ?? stored.former;
    const sites = declaration.sites === 'all' ? (known?.sites ?? 'all') : declaration.sites;
    return { trust: { ...known, ...declaration, sites } };
  };
  const scratch = fs.mkdtempSync(path.join(os.tmpdir(), 'aglets-dry-run-'));
  try {
    const network = { tls: new TlsSettings(), proxies: new ProxySettings(process.env) };
    network.tls.replace(readTlsFiles({ ca: loaded.settings.tls?.ca }));
    const host = await WebHost.open({ sites, network, warn, databaseFile: path.join(scratch, 'sites.db') });
    const commands = dryRunCommands(host, (owner) => prospectOf({ owner, self: '', ...trustIn(owner), config }));
    return await commands.dryRun(query, run).finally(() => host.close());
  } finally {
    await releaseClosedDatabases();
    fs.rmSync(scratch, { recursive: true, force: true });
  }
}

function storedTrust(folder: DataFolder, owner: string): StoredTrust {
  const file = path.join(folder.path, 'aglets.db');
  if (!fs.existsSync(file)) return { trust: undefined };
  const store = new Store(file);
  try {
    return { trust: store.trust.get(owner), former: store.trust.formerly(owner) };
  } finally {
    store.close();
  }
}
