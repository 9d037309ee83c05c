// A process's memory in MB. It is read from /proc, so this needs Linux.
import fs from 'node:fs';

/** It outlasts the threads that a host keeps ready for the next edit. */
export const IDLE_AFTER_MS = 60_000;
export const IDLE_HOST_GOAL_MB = 100;

export const residentMbOf = (pid: number | undefined): number => megabytes(pid, 'VmRSS');
export const peakMbOf = (pid: number | undefined): number => megabytes(pid, 'VmHWM');

function megabytes(pid: number | undefined, field: string): number {
  const status = fs.readFileSync(`/proc/${pid}/status`, 'utf8');
  return (Number(new RegExp(`${field}:\\s*(\\d+)`).exec(status)?.[1]) * 1024) / 1e6;
}
