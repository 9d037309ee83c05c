import { framesOf } from '../../../lib/error-record.ts';
import type { ContextEventType } from '../../../lib/host-link.ts';
import type { RuntimeEvent } from '../../runtime/core/events.ts';
import { oneLine } from '../terminal/terminal.ts';

const PHRASES: { [Type in ContextEventType]?: (event: RuntimeEvent) => string } = {
  agletCreated: () => 'was created',
  agletCloned: ({ parent }) => `was cloned from ${parent?.id}`,
  agletDisposed: () => 'was disposed of',
  agletDispatched: ({ text }) => `left for ${text}`,
  agletReverted: ({ text }) => `was retracted to ${text}`,
  agletArrived: ({ text }) => `arrived from ${text}`,
  agletDeactivated: () => 'was deactivated',
  agletActivated: () => 'was activated',
  agletSuspended: () => 'was suspended',
  agletResumed: () => 'was resumed',
  agletFailed: ({ text, error }) => `! ${text}${framesOf(error)}`,
  showMessage: ({ text }) => `> ${text}`,
};

/** An event in words, or undefined if it is not worth a line. Later lines are indented, so none can pose as an event. */
export function describeEvent(event: RuntimeEvent): string | undefined {
  const { type, aglet, className = 'Aglet', text } = event;
  const phrase = PHRASES[type];
  if (!phrase) return undefined;
  const words = aglet ? `${oneLine(className).slice(0, 60)} ${aglet.id} ${phrase(event)}` : text;
  return words?.replaceAll('\n', '\n    ');
}
