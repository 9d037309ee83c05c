import type { DemoStep } from '../console/calls/demo.ts';

const KEPT_STEPS = 50;
const SIGNS: [server: string, kind: DemoStep['kind'], line: RegExp][] = [
  ['host', 'dispatch', /^\S+ ChangeDetector (\w+) arrived from /],
  ['host', 'disposal', /^\S+ ChangeDetector (\w+) was disposed of$/],
  ['indexer', 'digest', /^\S+ Digest \d+ from \S+: (.+) \((.+)\)$/],
];

/** What has passed between the two servers, as their logs tell it. */
export class StepLog {
  readonly steps: DemoStep[] = [];

  get last(): number {
    return this.steps.at(-1)?.number ?? 0;
  }

  hear(server: 'host' | 'indexer', line: string): void {
    for (const [speaker, kind, sign] of SIGNS) {
      const [, subject, size] = (speaker === server && sign.exec(line)) || [];
      if (subject) this.steps.push({ number: this.last + 1, kind, at: Date.now(), subject, size });
    }
    // The last dispatch stays, since it says where the detector is.
    const dispatch = this.steps.findLastIndex(({ kind }) => kind === 'dispatch');
    if (this.steps.length > KEPT_STEPS) this.steps.splice(dispatch === 0 ? 1 : 0, 1);
  }
}
