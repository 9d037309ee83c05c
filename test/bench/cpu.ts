// Processor time in seconds, to a hundredth. Where there is no /proc it is NaN.
import fs from 'node:fs';

const TICKS_PER_SECOND = 100;

/** Of a process and its children, living or not. */
export function cpuOf(pid: number | undefined): number {
  const { own, ofEnded } = timesOf(pid);
  const living = read(`/proc/${pid}/task/${pid}/children`)?.match(/\d+/g) ?? [];
  // A child may have ended meanwhile.
  return living.reduce((sum, child) => sum + (cpuOf(Number(child)) || 0), own + ofEnded);
}

export function cpuOfEndedChildren(): number {
  return timesOf(process.pid).ofEnded;
}

function timesOf(pid: number | undefined): { own: number; ofEnded: number } {
  // After the name in brackets, fields 12 to 15 are its own times and those of the children that have ended.
  const fields = read(`/proc/${pid}/stat`)?.replace(/.*\) /, '').split(' ') ?? [];
  const secondsAt = (field: number): number => (Number(fields[field]) + Number(fields[field + 1])) / TICKS_PER_SECOND;
  return { own: secondsAt(11), ofEnded: secondsAt(13) };
}

function read(file: string): string | undefined {
  try {
    return fs.readFileSync(file, 'utf8');
  } catch {
    return undefined;
  }
}
