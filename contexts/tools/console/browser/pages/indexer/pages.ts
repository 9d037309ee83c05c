import './indexer.css';
import type { Page } from '../page.ts';
import { ActivityPage } from './changes/activity.tsx';
import { ChangesPage } from './changes/changes.tsx';
import { HeldCount, RemovalsPage } from './sites/removals.tsx';
import { RemovedPage } from './sites/removed.tsx';
import { SitesPage } from './sites/sites.tsx';
import { RegionsPage } from './steering/regions.tsx';
import { ScoutsPage } from './steering/scouts.tsx';

const pages: Omit<Page, 'group'>[] = [
  { path: 'sites', title: 'Sites', icon: 'globe', View: SitesPage },
  { path: 'changes', title: 'Changes', icon: 'diff', View: ChangesPage },
  { path: 'removals', title: 'Held removals', icon: 'trash', View: RemovalsPage, Count: HeldCount },
  { path: 'removed', title: 'Removed pages', icon: 'close', View: RemovedPage },
  { path: 'activity', title: 'Activity', icon: 'chart', View: ActivityPage },
  { path: 'scouts', title: 'Scouts', icon: 'compass', View: ScoutsPage },
  { path: 'regions', title: 'Regions', icon: 'regions', View: RegionsPage },
];

export const indexerPages = pages.map(
  (page): Page => ({ ...page, group: 'Index', isShown: ({ role }) => role === 'indexer' }),
);
