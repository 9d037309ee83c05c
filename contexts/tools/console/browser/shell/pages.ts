import { demoPages } from '../pages/demo/pages.ts';
import { hostPages } from '../pages/host/pages.ts';
import { indexerPages } from '../pages/indexer/pages.ts';
import type { Page } from '../pages/page.ts';
import { serverPages } from '../pages/server-pages.ts';
import { studentPages } from '../pages/student/pages.ts';

/** In the order of the navigation. The first that a server shows is its home page. */
export const PAGES: Page[] = [...demoPages, ...studentPages, ...indexerPages, ...serverPages, ...hostPages];
