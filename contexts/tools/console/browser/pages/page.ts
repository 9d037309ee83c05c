import type { ComponentType } from 'preact';
import type { About } from '../../calls/all.ts';
import type { IconName } from '../ui/icon.tsx';

export interface Page {
  /** The first part of its address: `aglets` has `#/aglets` and everything under that. */
  path: string;
  title: string;
  icon: IconName;
  /** The heading over it in the navigation. */
  group: string;
  /** Default: on every server. */
  isShown?(about: About): boolean;
  /** `rest` is what follows `path`, decoded. */
  View: ComponentType<{ rest: string[] }>;
  /** Drawn beside its title in the navigation, to count what waits for the operator. */
  Count?: ComponentType;
}
