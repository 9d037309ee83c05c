import { Aglet, MachineAglet, type MachineDefinition, Message } from 'aglets';
import type { Script, Step, Witness, WitnessFor } from '../script.ts';

declare const witnessFor: WitnessFor;

/** Most changes are made in place, deep in a field, where no assignment shows them. */
interface Book {
  line: string;
  list: string[];
  shelf: Map<string, Set<string>>;
  junk?: () => void;
  /** For its next `run`. */
  plan?: Step[];
}

type Writer = Aglet & { book: Book };

const emptyBook = (): Book => ({ line: '', list: [], shelf: new Map([['top', new Set()]]) });

/** It only changes its fields: it never calls `snapshot()`, and has no storage. */
export default class Scribe extends Aglet {
  /** So that a change is a small part of its state. */
  ballast = '.'.repeat(900);
  book = emptyBook();

  override onCreation(known?: string): void {
    if (known) this.book.line = known;
  }

  override onClone(): void {
    delete this.book.plan;
  }

  override async run(): Promise<void> {
    this.subscribeMessage('play');
    const steps = this.book.plan;
    delete this.book.plan;
    if (steps) await new Turn(this).play({ steps, known: '' });
  }

  override async handleMessage(message: Message): Promise<boolean> {
    await new Turn(this, message).play(message.getArg());
    return true;
  }
}

/** Opts out. Its own marks are `#h7#`, and nobody is owed them. */
export class HastyScribe extends Scribe {
  static override durable = false;
}

/** Plays `play` in its state, and `turn` on the way to the other one. */
export class MachineScribe extends MachineAglet<'left' | 'right', 'play' | 'turn'> {
  book = emptyBook();

  define(): MachineDefinition<'left' | 'right', 'play' | 'turn'> {
    const action = (message: Message): Promise<void> => new Turn(this, message).play(message.getArg());
    return {
      initial: 'left',
      on: { play: { action } },
      states: { left: { on: { turn: { to: 'right', action } } }, right: { on: { turn: { to: 'left', action } } } },
    };
  }
}

class Turn {
  readonly #aglet: Writer;
  readonly #message?: Message;
  readonly #witness: Witness;
  #heard = '';

  constructor(aglet: Writer, message?: Message) {
    this.#aglet = aglet;
    this.#message = message;
    this.#witness = witnessFor(String(aglet.getAgletID()));
  }

  async play({ steps, known, question }: Script): Promise<void> {
    this.#heard = known;
    try {
      for (const step of steps) await this.#take(step, question);
    } finally {
      this.#witness.answers(question);
      this.#witness.ends();
    }
  }

  get #known(): string {
    const { line, list, shelf } = this.#aglet.book;
    const all = [this.#heard, line, ...list, ...(shelf.get('top') ?? [])].join('');
    return [...new Set(all.match(/#[ch]\d+#/g))].join('');
  }

  #take(step: Step, question?: number): unknown {
    const aglet = this.#aglet;
    const context = aglet.getAgletContext();
    const message = (steps: Step[]): Message => new Message('play', { steps, known: this.#known });
    switch (step.do) {
      case 'change':
        return this.#change(step.number);
      case 'remember':
        return aglet.book.list.push(this.#heard);
      case 'spoil':
        aglet.book.junk = () => {};
        return this.#witness.spoils();
      case 'reply':
        this.#witness.answers(question);
        return this.#message?.sendReply(this.#known);
      case 'throw':
        throw new Error(`It fails, knowing ${this.#known}`);
      case 'ask':
        return this.#ask(step);
      case 'tell':
        return step.whom.sendOnewayMessage(message(step.steps)).catch(() => {});
      case 'delegate':
        Object.assign((this.#message as Message).getArg(), message(step.steps).getArg());
        return step.whom.delegateMessage(this.#message as Message);
      case 'post':
        return context.getPort('inbox', step.address).post(this.#known);
      case 'multicast':
        return context.multicastMessage(message([{ do: 'remember' }]));
      case 'create':
        return context.createAglet(null, Scribe, this.#known);
      case 'set property':
        return context.setProperty('known', this.#known);
      case 'get property':
        this.#heard += context.getProperty('known', '');
        return;
      case 'in run':
        aglet.book.plan = step.steps;
        return;
      case 'later':
        return setTimeout(() => new Turn(aglet).play({ steps: step.steps, known: this.#known }), step.ms);
      case 'pause':
        return new Promise((resolve) => setTimeout(resolve, step.ms));
      case 'dispatch':
        return aglet.dispatch(step.address);
      case 'sleep':
        return aglet.deactivate(step.ms);
      case 'clone':
        return aglet.clone();
    }
  }

  #change(number: number): void {
    const { book } = this.#aglet;
    const mark = `#${this.#aglet instanceof HastyScribe ? 'h' : 'c'}${number}#`;
    if (number % 3 === 0) book.line += mark;
    else if (number % 3 === 1) book.list.push(mark);
    else book.shelf.get('top')?.add(mark);
    this.#witness.changes(mark);
  }

  async #ask({ whom, steps }: Extract<Step, { whom: unknown }>): Promise<void> {
    const question = this.#witness.asks(String(whom.getAgletID()));
    try {
      const reply = await whom.sendMessage(new Message('play', { steps, known: this.#known, question }));
      this.#witness.hears(question);
      this.#heard += reply;
    } catch (error) {
      this.#witness.hears(question, (error as Error).name);
      this.#heard += (error as Error).message;
    }
  }
}
