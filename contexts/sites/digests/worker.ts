import { parentPort } from 'node:worker_threads';
import { messageOf } from '../../../lib/error-record.ts';
import { pack } from './packing.ts';
import { unpack, unpackWith } from './unpacking.ts';

const jobs = { pack, unpack, unpackWith };

export type Jobs = typeof jobs;
export type Outcome = { result: unknown } | { failure: string };

function outcomeOf(name: keyof Jobs, parameters: unknown[]): Outcome {
  try {
    return { result: Reflect.apply(jobs[name], undefined, parameters) };
  } catch (error) {
    return { failure: messageOf(error) };
  }
}

parentPort?.on('message', ([name, parameters]) => parentPort?.postMessage(outcomeOf(name, parameters)));
