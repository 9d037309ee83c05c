import v8 from 'node:v8';
import type { LiveSettings } from '../../config/live-settings.ts';

/**
 * A web host works in bursts of seconds, on threads that end afterwards, so it pays for optimizing its code each time.
 * With less inlining that costs half as much, and the code runs as fast. The flag is the whole process's, so a program
 * that embeds a server is left alone.
 */
export function suitCompilerTo({ inForce }: LiveSettings): void {
  if (inForce.sites.length > 0) v8.setFlagsFromString('--max-inlined-bytecode-size-cumulative=150');
}
