import { digests } from './digests.ts';
import { frames } from './frames.ts';
import { records } from './records.ts';
import { snapshots } from './snapshots.ts';

export const TARGETS = [frames, records, snapshots, digests];
