import fs from 'node:fs';
import inspector from 'node:inspector';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import vm from 'node:vm';
import { DEFAULT_ATP_LIMITS } from '../../../atp/limits.ts';
import { DAY_MS } from '../../../lib/time-units.ts';
import type { Bundle } from '../../runtime/bundler/bundle.ts';
import { BUNDLE_FILE } from '../../runtime/bundler/realm-names.ts';
import { TrustedDomain } from '../../runtime/domains/trusted-domain.ts';
import type { ThrowawayOptions } from './throwaway-network.ts';

/** Longer than anybody stays at a breakpoint, and short enough for a timer. */
const A_WEEK_MS = 7 * DAY_MS;

const FIRST_PAUSE = `// Your aglet is loaded, and has not started. Set breakpoints in its files, and then resume.
debugger;`;

/** Blocks until a debugger has attached. */
export function waitForDebugger(port: number, say: (text: string) => void): void {
  inspector.open(port, '127.0.0.1');
  if (!inspector.url()) throw new Error(`The inspector cannot listen on port ${port}. Choose another: --inspect=PORT`);
  say('Waiting for a debugger: open chrome://inspect, or attach your editor to Node.');
  inspector.waitForDebugger();
  // Or Node would wait for the debugger to let go.
  process.on('exit', () => inspector.close());
}

/** How to set up servers so that this aglet can be debugged on them, in its own source. */
export function debuggableServers(file: string, debugged: Bundle): ThrowawayOptions['server'] {
  // One script for all hosts, so that a breakpoint follows the aglet.
  const script = scriptOf(debugged.code + sourceMapComment(debugged, path.dirname(fs.realpathSync(file))));
  // A debugger hears of a script only once it has run. This one only yields a function.
  script.runInThisContext();
  vm.runInThisContext(FIRST_PAUSE, { filename: 'aglets-ready.js' });
  const domain = new TrustedDomain((bundle) => (bundle.hash === debugged.hash ? script : scriptOf(bundle.code)));
  const timeLimits = Object.keys(DEFAULT_ATP_LIMITS).filter((name) => name.endsWith('Ms'));
  return {
    domain: 'trusted',
    limits: { replyMs: A_WEEK_MS, futureReplyMs: A_WEEK_MS, patienceMs: A_WEEK_MS, operationMs: A_WEEK_MS },
    debugging: { domain, atpLimits: Object.fromEntries(timeLimits.map((name) => [name, A_WEEK_MS])) },
  };
}

function scriptOf(code: string): vm.Script {
  return new vm.Script(code, { filename: BUNDLE_FILE });
}

/** A bundle's own map has neither sources nor their folder, since it travels. */
function sourceMapComment(bundle: Bundle, folder: string): string {
  const map: { sources: string[] } = JSON.parse(bundle.map);
  const files = map.sources.map((source) => path.resolve(folder, source));
  const sources = files.map((file) => pathToFileURL(file).href);
  const sourcesContent = files.map((file) => (fs.existsSync(file) ? fs.readFileSync(file, 'utf8') : null));
  const encoded = Buffer.from(JSON.stringify({ ...map, sources, sourcesContent })).toString('base64');
  return `\n//# sourceMappingURL=data:application/json;base64,${encoded}`;
}
