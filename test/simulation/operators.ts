import { AgletProxy } from '../../lib/aglet-proxy.ts';
import type { Biography } from './custody-check.ts';
import type { Life, Machine } from './machine.ts';
import type { World } from './world.ts';

/** Makes the requests of each machine's operator, who waits for no answer, so that they overlap. */
export class Operators {
  readonly #world: World;
  readonly #unanswered = new Set<{ text: string; life: Life }>();

  constructor(world: World) {
    this.#world = world;
  }

  ask(machine: Machine, name: string, subject: string, work: (life: Life) => Promise<unknown>): void {
    const world = this.#world;
    const { life } = machine;
    if (!life || life.isStopping) return;
    const call = { text: `"${name} ${subject}"`, life };
    world.note(machine.name, `is asked ${call.text}`);
    this.#unanswered.add(call);
    const answered = (outcome: string, detail = ''): void => {
      this.#unanswered.delete(call);
      world.count(`${name}: ${outcome}`);
      world.note(machine.name, `answers ${call.text}: ${outcome}${detail}`);
    };
    machine.call(work).then(
      () => answered('done'),
      (error) => answered(error.name === 'TransferInDoubtException' ? 'in doubt' : 'failed', ` (${error.message})`),
    );
  }

  unanswered(): string[] {
    return [...this.#unanswered].flatMap(({ text, life }) => (life.isOver ? [] : `${text} has no answer`));
  }
}

/** One that knows where the aglet is, or only where it began. */
export function proxyFor({ id, home, holder, hop }: Biography, { operator }: Life, isKnown: boolean): AgletProxy {
  return new AgletProxy(
    { id, home, ...(isKnown ? { address: holder.url, hop } : { address: home, hop: 0 }) },
    operator.link,
  );
}
