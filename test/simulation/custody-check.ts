import { readDelta, rebuild } from '../../contexts/runtime/store/deltas/delta.ts';
import type { Custody } from '../../contexts/runtime/store/tables/aglet-table.ts';
import { type Machine, nick } from './machine.ts';
import type { Exchange } from './network.ts';
import { demand, type World } from './world.ts';

export interface Row {
  id: string;
  status: Custody;
  activity: string;
  hop: number;
  seq: number | null;
  className: string;
  owner: string;
  home: string;
  snapshot: string | null;
}

/** What is true of an aglet, as far as every commit on every host has shown it. */
export interface Biography extends Omit<Row, 'status' | 'seq'> {
  /** The last host to have had it `here`. */
  holder: Machine;
  isDisposed: boolean;
  /** The numbered messages that it has said that it counted. */
  acknowledged: string[];
}

const ROWS =
  'SELECT id, status, activity, hop, seq, class_name AS className, owner, home, snapshot, is_apart AS isApart FROM aglets';
const STEPS = 'SELECT delta FROM state_steps WHERE id = ? ORDER BY number';

/** Holds all stores together to the promise that no aglet is lost or doubled. */
export class CustodyCheck {
  readonly aglets = new Map<string, Biography>();
  /** The aglets of which some host has dropped its trace. */
  readonly forgotten = new Set<string>();
  readonly #world: World;
  readonly #rows = new Map<Machine, Map<string, Row>>();
  readonly #verdicts = new Map<string, unknown>();

  constructor(world: World, machines: Machine[]) {
    this.#world = world;
    for (const machine of machines) this.#rows.set(machine, new Map());
  }

  living(className: string): Biography[] {
    return [...this.aglets.values()].filter((aglet) => aglet.className === className && !aglet.isDisposed);
  }

  leaving(): string[] {
    return [...this.#rows].flatMap(([{ name }, rows]) =>
      [...rows.values()].flatMap(({ id, status }) => (status === 'leaving' ? `${nick(id)} is leaving ${name}` : [])),
    );
  }

  afterCommit(machine: Machine): void {
    const before = this.#rows.get(machine) as Map<string, Row>;
    const rows = new Map(this.#rowsOf(machine).map((row) => [row.id, row]));
    this.#rows.set(machine, rows);
    for (const row of rows.values()) {
      const old = before.get(row.id);
      if (old?.status !== row.status || old.hop !== row.hop || old.seq !== row.seq) this.#noteMove(machine, row, old);
      // A power failure may undo the sender's record of an acceptance. Its frozen copy must then never run again.
      if (!machine.life && old?.status === 'gone' && row.status === 'leaving') continue;
      if (old?.status !== row.status || old.hop !== row.hop || old.snapshot !== row.snapshot)
        this.#follow(machine, row);
      const aglet = this.aglets.get(row.id);
      if (aglet?.holder === machine) aglet.activity = row.activity;
    }
    for (const id of before.keys()) {
      if (rows.has(id)) continue;
      this.forgotten.add(id);
      this.#world.count('trace forgotten');
    }
    for (const aglet of this.aglets.values()) this.#checkKept(aglet);
  }

  /** A store may be right while its server runs an aglet that has left. */
  afterStep(): void {
    for (const [{ life, name }, rows] of this.#rows) {
      for (const { id, hop, instance } of life?.runtime.residents.inMemory() ?? []) {
        if (!instance || instance.isPaused) continue;
        const row = rows.get(id);
        const holds = row?.status === 'here' && row.hop === hop && row.activity !== 'posted';
        demand(holds, () => `Two copies: ${nick(id)} runs on ${name}, whose store has it ${row?.status}.`);
      }
    }
  }

  onAnswer({ from, to, method, fields, answer }: Exchange): void {
    if (fields.followers) this.#world.count(`POST: followers ${'followers' in answer ? 'stored' : 'not stored'}`);
    if (method !== 'DISPATCH' && method !== 'RESOLVE') return;
    const { verdict, error } = answer as { verdict?: string; error?: { message: string } };
    if (error?.message.includes('settled already')) this.#world.count(`${method}: below the floor`);
    if (fields.delta && error?.message.includes('whole')) this.#world.count('delta: its base is lost');
    if (!verdict) return;
    if (fields.delta) this.#world.count(`delta: ${verdict}`);
    const attempt = `${from.name}'s transfer ${fields.seq} to ${to.name}`;
    const earlier = this.#verdicts.get(attempt);
    this.#world.count(`${method}: ${verdict}${earlier ? ' again' : ''}`);
    demand((earlier ?? verdict) === verdict, () => `Verdict changed: ${attempt} was ${earlier}, and is ${verdict}.`);
    this.#verdicts.set(attempt, verdict);
  }

  acknowledge(aglet: Biography, mark: string): void {
    aglet.acknowledged.push(mark);
    this.#checkCounted(aglet);
  }

  /** With each state as the disk has it, whatever its server has in memory. */
  #rowsOf({ disk }: Machine): Row[] {
    return disk.all<Row & { isApart: number }>(ROWS).map(({ isApart, ...row }) => {
      if (!isApart || row.snapshot === null) return row;
      const steps = disk.all<{ delta: Uint8Array }>(STEPS, row.id).map(({ delta }) => readDelta(Buffer.from(delta)));
      demand(steps.length > 0, () => `Lost: ${nick(row.id)} has no state.`);
      if (steps.length > 1) this.#world.count('delta: stored');
      return { ...row, snapshot: row.snapshot + rebuild(steps) };
    });
  }

  #noteMove({ name }: Machine, { id, status, hop, seq }: Row, old?: Row): void {
    this.#world.note(name, `stores ${nick(id)} as ${status}, hop ${hop}${status === 'leaving' ? `, seq ${seq}` : ''}`);
    if (old?.status === 'leaving' && status === 'here' && hop > old.hop) this.#world.count('return before the verdict');
  }

  #follow(machine: Machine, row: Row): void {
    const { id, status, hop, snapshot } = row;
    const aglet = this.aglets.get(id);
    if (!aglet) {
      demand(status === 'here' && hop === 0, () => `${nick(id)} is ${status} on ${machine.name}, but was never born.`);
      this.aglets.set(id, { ...row, holder: machine, isDisposed: false, acknowledged: [] });
      return;
    }
    if (status === 'gone') return;
    const isSameVisit = aglet.holder === machine && hop === aglet.hop;
    demand(
      !aglet.isDisposed && (isSameVisit || hop === aglet.hop + 1),
      () =>
        `Two copies: ${nick(id)} is ${status} on ${machine.name} at hop ${hop}, but has been ` +
        `${aglet.isDisposed ? 'disposed of' : 'here'} on ${aglet.holder.name} at hop ${aglet.hop}.`,
    );
    if (aglet.holder !== machine) {
      const isFrozen = this.#rows.get(aglet.holder)?.get(id)?.status === 'leaving';
      demand(isFrozen, () => `Two copies: ${nick(id)} is here on ${machine.name} and on ${aglet.holder.name}.`);
      demand(snapshot === aglet.snapshot, () => `${nick(id)} has come to ${machine.name} with an older state.`);
      this.#world.count('moved');
      if (aglet.activity === 'posted' && row.activity !== 'posted') this.#world.count('aglet collected');
    }
    Object.assign(aglet, { holder: machine, hop, snapshot, isDisposed: status === 'disposed' });
    this.#checkCounted(aglet);
  }

  #checkKept({ id, holder, hop, isDisposed }: Biography): void {
    const row = this.#rows.get(holder)?.get(id);
    const isKept = row?.hop === hop && row.snapshot !== null && (row.status === 'here' || row.status === 'leaving');
    demand(isDisposed || isKept, () => `Lost: ${nick(id)} was last on ${holder.name} at hop ${hop}, and is nowhere.`);
  }

  #checkCounted({ id, snapshot, acknowledged, isDisposed }: Biography): void {
    const missing = isDisposed ? undefined : acknowledged.find((mark) => !snapshot?.includes(mark));
    demand(!missing, () => `Lost: ${nick(id)} has counted the message ${missing}, which its state lacks.`);
    const marks = snapshot?.match(/#m\d+#/g) ?? [];
    demand(new Set(marks).size === marks.length, () => `${nick(id)} has counted a message twice: ${marks}`);
  }
}
