import { DEFAULT_LIMITS } from '../../contexts/runtime/core/limits.ts';
import type { CustodyCheck } from './custody-check.ts';
import { type Life, type Machine, nick } from './machine.ts';
import type { Witness } from './script.ts';
import { demand, Violation, type World } from './world.ts';

const MARKS = /#c\d+#/g;
const PROMISED_MS = 1000;

/** One object of an aglet, from its start until its server drops it or ends. */
export interface Body {
  id: string;
  life: Life;
  instance: { readonly isEnded: boolean };
}

export const isAlive = ({ life, instance }: Body): boolean => !life.isOver && !instance.isEnded;

/**
 * Holds every server to the promise that an aglet remembers what it has answered. A change is a mark, which all that
 * follows from it carries. So wherever a mark is seen, outside the server or on a disk, its maker must have stored it.
 */
export class MemoryCheck {
  readonly #world: World;
  readonly #custody: CustodyCheck;
  /** For each mark, the aglet that made it. */
  readonly #makers = new Map<string, string>();
  /** For each mark that has been seen, where that first was. */
  readonly #seen = new Map<string, string>();
  /** When each turn that is still running began. */
  readonly #running = new Set<{ body: Body; since: number }>();

  constructor(world: World, custody: CustodyCheck) {
    this.#world = world;
    this.#custody = custody;
  }

  witness(body: Body): Pick<Witness, 'changes' | 'spoils' | 'ends'> {
    const { clock } = this.#world;
    const turn = { body, since: clock.now() };
    const marks: string[] = [];
    let isSpoilt = false;
    this.#running.add(turn);
    return {
      changes: (mark) => {
        this.#world.note(body.life.machine.name, `has ${nick(body.id)} make the change ${mark}`);
        if (!mark.match(MARKS)) return;
        this.#makers.set(mark, body.id);
        marks.push(mark);
      },
      spoils: () => {
        this.#world.note(body.life.machine.name, `has ${nick(body.id)} make state that cannot be stored`);
        isSpoilt = true;
      },
      ends: () => {
        this.#running.delete(turn);
        if (!isSpoilt) for (const mark of marks) this.#expect(mark, body, clock.now());
      },
    };
  }

  waiting(): string[] {
    return [...this.#running].flatMap(({ body }) => (isAlive(body) ? `a turn of ${nick(body.id)} has not ended` : []));
  }

  /** `text` is leaving a server, or has left it. */
  see(text: string, where: string): void {
    for (const mark of text.match(MARKS) ?? []) {
      if (!this.#seen.has(mark)) this.#seen.set(mark, where);
      demand(this.#isStored(mark), () => `Not committed: ${this.#describe(mark)} is ${where}, but on no disk.`);
    }
  }

  afterCommit(machine: Machine): void {
    for (const [mark, where] of this.#seen) {
      demand(this.#isStored(mark), () => `Forgotten: ${this.#describe(mark)} was ${where}, and its state lacks it.`);
    }
    for (const { id, holder, snapshot } of this.#custody.aglets.values()) {
      for (const mark of (holder === machine && snapshot?.match(MARKS)) || []) {
        demand(
          this.#isStored(mark),
          () => `Committed apart: ${nick(id)} is stored with ${this.#describe(mark)}, who is not.`,
        );
        if (!this.#seen.has(mark)) this.#seen.set(mark, `stored on ${machine.name}`);
      }
    }
  }

  /** The second does not count the time that the disk takes, and a commit that failed is given time for another try. */
  #expect(mark: string, body: Body, endedAt: number): void {
    const world = this.#world;
    const { life, instance } = body;
    const { machine } = life;
    const busyBefore = machine.diskBusyMs - Math.max(0, machine.diskBusyUntil - world.clock.now());
    const look = (): void => {
      if (this.#isStored(mark) || life.isOver) return;
      const now = world.clock.now();
      const hasFailed = machine.diskFailedAt >= endedAt;
      if (instance.isEnded && (hasFailed || this.#hasHeldOn(body))) return;
      const from = hasFailed ? machine.diskFailedAt + DEFAULT_LIMITS.longestRetryMs : endedAt;
      const due = from + PROMISED_MS + machine.diskBusyMs - busyBefore;
      if (now < due) life.clock.after(due - now, look);
      else
        world.fail(new Violation(`Late: ${this.#describe(mark)} is on no disk, ${now - endedAt} ms after its turn.`));
    };
    life.clock.after(PROMISED_MS, look);
  }

  /** An aglet that keeps a retract or a stop waiting is dropped where it stands, as in a crash. */
  #hasHeldOn({ instance }: Body): boolean {
    const longAgo = this.#world.clock.now() - DEFAULT_LIMITS.patienceMs;
    return [...this.#running].some(({ body, since }) => body.instance === instance && since <= longAgo);
  }

  #isStored(mark: string): boolean {
    const maker = this.#custody.aglets.get(this.#makers.get(mark) as string);
    return Boolean(maker?.isDisposed || maker?.snapshot?.includes(mark));
  }

  #describe(mark: string): string {
    return `the change ${mark} of ${nick(this.#makers.get(mark) ?? 'nobody')}`;
  }
}
