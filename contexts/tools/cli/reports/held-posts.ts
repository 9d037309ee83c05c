import { counted } from '../../../common/figures.ts';

/** The lines that tell the operator of an owner's held posts, and what to do about them. None if there are none. */
export function describeHeld(count: number, owner: string): string[] {
  if (count === 0) return [];
  const selection = `--held --owner ${owner}`;
  return [
    `${counted(count, 'post of this owner is', 'posts of this owner are')} held in the outbox, until you decide:`,
    `  aglets outbox ${selection} --pages`,
    `  aglets outbox discard ${selection}`,
    `  aglets outbox release ${selection}`,
  ];
}
