import type { DemoCalls } from '../../demo/browser-turn.ts';
import { askDemo, isInDemo } from '../../demo/demo-line.ts';

export type { DemoCalls };

const NAMES: (keyof DemoCalls)[] = [
  'demoState',
  'demoSendAgain',
  'demoSource',
  'demoSave',
  'demoSearch',
  'demoHostLink',
];

/** Only the demo's indexer has these, and it only passes them on. */
export function demoCalls(): Partial<DemoCalls> {
  return isInDemo() ? Object.fromEntries(NAMES.map((name) => [name, (args: unknown) => askDemo(name, args)])) : {};
}
