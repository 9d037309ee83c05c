import type { ClusterCommands } from '../../indexer/cluster/cluster-commands.ts';
import type { IndexerCommands } from '../../indexer/commands/indexer-commands.ts';
import type { FeedCommands } from '../../indexer/feeds/feed-commands.ts';
import type { DiscoveryCommands } from '../../indexer/steering/discovery/discovery-commands.ts';
import type { ProfileCommands } from '../../indexer/steering/profiles/profile-commands.ts';
import type { ExplainCommands } from '../../indexer/steering/regions/explanation.ts';
import type { RegionCommands } from '../../indexer/steering/regions/region-commands.ts';
import type { ScoutCommands } from '../../indexer/steering/scouting/assemble-scouting.ts';
import type { AgletCommands } from '../../server/control/aglet-commands.ts';
import type { AuditCommands } from '../../server/control/audit-commands.ts';
import type { PortCommands } from '../../server/control/port-commands.ts';
import type { RecoveryCommands } from '../../server/control/recovery-commands.ts';
import type { OfferCommands } from '../../server/network/web-entrance.ts';
import type { DryRunCommands } from '../../sites/commands/dry-run-command.ts';
import type { WebHostCommands } from '../../sites/commands/web-host-commands.ts';
import type { ConfigCommands } from '../config/live-settings.ts';
import type { ConsoleCommands } from '../console/entrance.ts';

/** What any running server can be asked. */
export type ServerCommands = AgletCommands &
  AuditCommands &
  ConfigCommands &
  ConsoleCommands &
  DryRunCommands &
  OfferCommands &
  PortCommands &
  RecoveryCommands &
  WebHostCommands;

/** What an indexer can be asked besides. */
export type IndexerOnlyCommands = ClusterCommands &
  DiscoveryCommands &
  ExplainCommands &
  FeedCommands &
  IndexerCommands &
  ProfileCommands &
  RegionCommands &
  ScoutCommands;
