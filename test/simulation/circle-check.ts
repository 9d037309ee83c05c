import { nick } from './machine.ts';
import { type Body, isAlive } from './memory-check.ts';
import type { Witness } from './script.ts';
import { Violation, type World } from './world.ts';

interface Question {
  asker: Body;
  whom: string;
  isOpen: boolean;
  /** At any time, since news of a circle may outlive it. */
  wasInCircle: boolean;
}

/** Knows who waits for whom, on all servers at once, and allows a `CallCycleException` only in a circle. */
export class CircleCheck {
  /** How many such exceptions there have been. */
  broken = 0;
  readonly #world: World;
  readonly #questions: Question[] = [];

  constructor(world: World) {
    this.#world = world;
  }

  witness(asker: Body): Pick<Witness, 'asks' | 'answers' | 'hears'> {
    const world = this.#world;
    const note = (text: string): void => world.note(asker.life.machine.name, `has ${nick(asker.id)} ${text}`);
    return {
      asks: (whom) => {
        const question = { asker, whom, isOpen: true, wasInCircle: false };
        const number = this.#questions.push(question) - 1;
        note(`ask ${nick(whom)} question ${number}`);
        for (const each of this.#circleThrough(question)) each.wasInCircle = true;
        return number;
      },
      answers: (number) => {
        if (number !== undefined) (this.#questions[number] as Question).isOpen = false;
      },
      hears: (number, errorName) => {
        const question = this.#questions[number] as Question;
        question.isOpen = false;
        note(`hear ${errorName ?? 'the reply'} to question ${number}`);
        if (errorName !== 'CallCycleException') return;
        this.broken++;
        world.count('circle broken');
        if (!question.wasInCircle) world.fail(new Violation(`No circle: question ${number} ends in ${errorName}.`));
      },
    };
  }

  /** An aglet has one turn at a time, and so one open question at most. */
  #circleThrough(first: Question): Question[] {
    const open = this.#questions.filter(({ isOpen, asker }) => isOpen && isAlive(asker));
    const path: Question[] = [];
    let next: Question | undefined = first;
    while (next && !path.includes(next)) {
      path.push(next);
      const whom: string = next.whom;
      next = open.find(({ asker }) => asker.id === whom);
    }
    return next === first ? path : [];
  }
}
