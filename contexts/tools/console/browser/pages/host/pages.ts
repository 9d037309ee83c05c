import type { Page } from '../page.ts';
import { AdmissionPage, ApplicantCount } from './admission.tsx';
import { AuditPage } from './audit.tsx';
import { VisitorsPage } from './visitors.tsx';

const group = 'Hosting';

export const hostPages: Page[] = [
  { path: 'admission', title: 'Admission', icon: 'door', group, View: AdmissionPage, Count: ApplicantCount },
  { path: 'visitors', title: 'Visitors', icon: 'gauge', group, View: VisitorsPage },
  { path: 'audit', title: 'Audit log', icon: 'shield', group, View: AuditPage },
];
