import { messageOf } from '../../../lib/error-record.ts';
import { serveJobs } from '../../common/worker-thread.ts';
import { pack } from './packing.ts';

type Unpacking = typeof import('./unpacking.ts');

/** Its schemas take longer to load than all the rest, and a web host has no use for them. */
const loadUnpacking = (): Promise<Unpacking> => import('./unpacking.ts');

const jobs = {
  pack,
  unpack: async (...input: Parameters<Unpacking['unpack']>) => (await loadUnpacking()).unpack(...input),
  rebuild: async (...input: Parameters<Unpacking['rebuild']>) => (await loadUnpacking()).rebuild(...input),
  warmUp: async (isToUnpack: boolean) => void (isToUnpack && (await loadUnpacking())),
};

export type Jobs = typeof jobs;

await serveJobs(jobs, messageOf);
