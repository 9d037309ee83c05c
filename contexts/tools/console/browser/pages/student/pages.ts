import type { Page } from '../page.ts';
import { RunPage } from './run-page.tsx';

export const studentPages: Page[] = [
  { path: 'run', title: 'Replay', icon: 'map', group: 'Run', isShown: ({ role }) => role === 'run', View: RunPage },
];
