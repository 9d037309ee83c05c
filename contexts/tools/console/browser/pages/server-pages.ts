import { AgletsPage } from './aglets/list.tsx';
import { HeldCount, OutboxPage } from './custody/outbox.tsx';
import { PortsPage } from './custody/ports.tsx';
import { TransferCount, TransfersPage } from './custody/transfers.tsx';
import type { Page } from './page.ts';

const group = 'Server';

export const serverPages: Page[] = [
  { path: 'aglets', title: 'Aglets', icon: 'aglet', group, View: AgletsPage },
  { path: 'ports', title: 'Ports', icon: 'inbox', group, View: PortsPage },
  { path: 'outbox', title: 'Outbox', icon: 'send', group, View: OutboxPage, Count: HeldCount },
  { path: 'transfers', title: 'In doubt', icon: 'transfer', group, View: TransfersPage, Count: TransferCount },
];
