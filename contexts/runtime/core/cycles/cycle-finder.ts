import type { Link } from '../../../../atp/transport.ts';
import { backOff } from '../../../../lib/back-off.ts';
import { CallCycleException } from '../../../../lib/exceptions.ts';
import { RecentMap } from '../../../../lib/recent-map.ts';
import { SECOND_MS } from '../../../../lib/time-units.ts';
import { type Clock, sleep } from '../../../common/time/clock.ts';
import type { RequestOf } from '../network/wire.ts';
import { turnAt, type Wait } from '../resident/mailbox.ts';
import { type Resident, residentAt } from '../resident/resident.ts';
import { nodesOnCircles } from './circles.ts';
import { type Finding, LIVE, Probe, rankOf } from './probe.ts';

/** Most calls are over by then, and cost no search. */
const GATHERING_MS = 10;
const FIRST_PROBE_MS = 200;
const LONGEST_PROBE_PAUSE_MS = 1600;
/** On one connection. */
const MAX_QUESTIONS_A_SECOND = 1000;
const MAX_REMEMBERED_PROBES = 1000;

/** What one connection has asked. */
interface Inbound {
  waits: Map<number, Wait>;
  second: number;
  questions: number;
}

/**
 * Finds aglets that wait for each other, and fails one call of the circle. That is always one which is still in a
 * queue of this server, so it has had no effect.
 */
export class CycleFinder {
  readonly #clock: Clock;
  readonly #randomBytes: (length: number) => Uint8Array;
  /** Aglets that have had a call in their queue. While there are none, there is no circle. */
  readonly #busy = new Set<Resident>();
  readonly #changed = new Set<Resident>();
  readonly #watched = new Set<Resident>();
  readonly #inbound = new WeakMap<Link, Inbound>();
  readonly #ownProbes = new Map<string, Probe>();
  readonly #otherProbes = new RecentMap<string, Probe>(MAX_REMEMBERED_PROBES);

  constructor(clock: Clock, randomBytes: (length: number) => Uint8Array) {
    this.#clock = clock;
    this.#randomBytes = randomBytes;
  }

  /** A call is to wait for the turn that holds this aglet's mailbox. */
  noteQueued(resident: Resident): void {
    this.#busy.add(resident);
    this.noteChange(resident);
  }

  /** What this aglet waits for may have changed. */
  noteChange(resident: Resident): void {
    if (this.#busy.size === 0) return;
    if (this.#changed.size === 0) this.#clock.after(this.#clock.isVirtual ? 0 : GATHERING_MS, () => this.#search());
    this.#changed.add(resident);
  }

  /** Do the `work` of another server's request, which that server may ask about meanwhile. */
  serve<Result>(link: Link, serial: number | undefined, work: (wait?: Wait) => Promise<Result>): Promise<Result> {
    if (serial === undefined) return work();
    const inbound = this.#inbound.get(link) ?? { waits: new Map(), second: 0, questions: 0 };
    const wait: Wait = {};
    const result = work(wait);
    const end = (): void => {
      wait.place = undefined;
      inbound.waits.delete(serial);
    };
    this.#inbound.set(link, inbound);
    inbound.waits.set(serial, wait);
    result.then(end, end);
    return result;
  }

  /** Answers STUCK. A server can ask only about a request of its own, which was admitted and is still open. */
  async answer(link: Link, { wait: serial, ...shared }: RequestOf<'STUCK'>): Promise<Finding> {
    const inbound = this.#inbound.get(link);
    const wait = inbound?.waits.get(serial);
    if (!inbound || !wait) return LIVE;
    const second = Math.floor(this.#clock.now() / SECOND_MS);
    if (second !== inbound.second) Object.assign(inbound, { second, questions: 0 });
    if (++inbound.questions > MAX_QUESTIONS_A_SECOND) return LIVE;

    const known = this.#ownProbes.get(shared.probe) ?? this.#otherProbes.get(shared.probe);
    const probe = known ?? new Probe({ shared });
    if (!known) this.#otherProbes.set(shared.probe, probe);
    const finding = await probe.followCall(wait);
    if (finding.isStuck && probe.isCurrent) return finding;
    this.#otherProbes.delete(shared.probe);
    return LIVE;
  }

  #search(): void {
    const changed = [...this.#changed];
    this.#changed.clear();
    for (const resident of this.#busy) if (!resident.mailbox.isWaitedFor) this.#busy.delete(resident);
    if (this.#busy.size === 0) return;
    for (const resident of changed) if (this.#mayBeStuck(resident)) void this.#watch(resident);
    void this.#breakOneOf(nodesOnCircles(changed, calleesOf));
  }

  /** A call that is open need not be awaited, so these aglets are only suspects. */
  async #breakOneOf(suspects: Set<Resident>): Promise<void> {
    for (const origin of [...suspects].reverse()) {
      if (this.#mayBeStuck(origin)) await this.#break(origin, new Probe({ origin, suspects }));
    }
  }

  /** Only asking finds a circle that passes through other servers. */
  async #watch(origin: Resident): Promise<void> {
    if (this.#watched.has(origin)) return;
    this.#watched.add(origin);
    for (let pauses = 0; this.#mayBeStuck(origin); ) {
      const { holder } = origin.mailbox;
      await sleep(this.#clock, backOff(pauses++, FIRST_PROBE_MS, LONGEST_PROBE_PAUSE_MS));
      if (holder !== origin.mailbox.holder) pauses = 0;
      else if (this.#mayBeStuck(origin) && (await this.#probeAfar(origin))) pauses = 0;
    }
    this.#watched.delete(origin);
  }

  #probeAfar(origin: Resident): Promise<boolean> {
    const id = Buffer.from(this.#randomBytes(16)).toString('hex');
    const probe = new Probe({ origin, shared: { probe: id, rank: rankOf(origin) } });
    this.#ownProbes.set(id, probe);
    return this.#break(origin, probe).finally(() => this.#ownProbes.delete(id));
  }

  async #break(origin: Resident, probe: Probe): Promise<boolean> {
    const { circle } = await probe.followTurn(origin, origin.mailbox.holder);
    const { closing } = probe;
    if (!circle || !closing || !probe.isCurrent) return false;
    const names = (circle.at(-1) === origin.id ? circle : [...circle, '…', origin.id]).join(' -> ');
    const text = `These aglets wait for each other: ${names}. Let one use sendOnewayMessage.`;
    return origin.mailbox.withdraw(closing, new CallCycleException(text));
  }

  #mayBeStuck({ instance, mailbox }: Resident): boolean {
    return instance !== undefined && instance.calls.size > 0 && mailbox.isWaitedFor;
  }
}

/** What an aglet asks of itself counts only if it has to queue. */
function calleesOf(caller: Resident): Resident[] {
  return (caller.instance?.calls.waits ?? []).flatMap((wait) => {
    const callee = residentAt(wait);
    return !callee || (callee === caller && turnAt(wait)) ? [] : callee;
  });
}
