import { messageOf } from '../../../lib/error-record.ts';
import { serveJobs } from '../../common/worker-thread.ts';
import { pack } from './packing.ts';
import { unpack, unpackWith } from './unpacking.ts';

const jobs = { pack, unpack, unpackWith };

export type Jobs = typeof jobs;

await serveJobs(jobs, messageOf);
