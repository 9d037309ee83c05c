import { excessIn } from '../../../common/json-excess.ts';
import type { SandboxLimits } from './worker-protocol.ts';

/** Several times the largest batch that any host call takes. */
export const MAX_REPORT_VALUES = 100_000;

/**
 * The `Outcome` that refuses a text from a realm, if parsing it would cost too much. This runs on the sandbox's
 * thread, so that the server's own never sees such a text.
 */
export function refusalOf(text: string, { reportSize }: SandboxLimits): string | undefined {
  const excess =
    text.length > reportSize
      ? `is larger than ${Math.round(reportSize / 2 ** 20)} MB`
      : excessIn(text, MAX_REPORT_VALUES);
  const message = `What the aglet gave its host ${excess}. Give it in parts, and keep large state in storage.`;
  return excess && JSON.stringify({ error: { name: 'LimitExceededException', message } });
}
