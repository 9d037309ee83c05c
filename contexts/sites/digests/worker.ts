import { messageOf } from '../../../lib/error-record.ts';
import { serveJobs } from '../../common/worker-thread.ts';
import { pack } from './packing.ts';
import { rebuild, unpack } from './unpacking.ts';

const jobs = { pack, unpack, rebuild, warmUp() {} };

export type Jobs = typeof jobs;

await serveJobs(jobs, messageOf);
