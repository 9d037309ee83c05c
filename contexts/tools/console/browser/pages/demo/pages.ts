import type { Page } from '../page.ts';
import { DemoPage } from './demo.tsx';

export const demoPages: Page[] = [
  {
    path: 'demo',
    title: 'Try it',
    icon: 'play',
    group: 'Demo',
    isShown: ({ calls }) => calls.includes('demoState'),
    View: DemoPage,
  },
];
