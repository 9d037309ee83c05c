import type { PageUpdate } from '../../repository/repository.ts';
import type { IndexPosition, Writing } from '../../search/search-index.ts';
import type { Engine } from './engine.ts';
import { GenerationWriter, readPosition } from './generation-writer.ts';
import type { Generations, Roles } from './generations.ts';

/** A turn at writing to the generation that was the target when it began, or to the one that its `reset` makes. */
export class SharedWriting implements Writing {
  readonly start: IndexPosition | undefined;
  readonly #engine: Engine;
  readonly #generations: Generations;
  #roles: Roles;
  #writer: GenerationWriter | undefined;

  private constructor(engine: Engine, generations: Generations, roles: Roles, start: IndexPosition | undefined) {
    this.start = start;
    this.#engine = engine;
    this.#generations = generations;
    this.#roles = roles;
    if (roles.target && start) this.#writer = new GenerationWriter(engine, roles.target, start);
  }

  static async begin(engine: Engine, generations: Generations): Promise<SharedWriting> {
    const roles = await generations.roles();
    const start = roles.target ? await readPosition(engine, roles.target) : undefined;
    return new SharedWriting(engine, generations, roles, start);
  }

  async reset(feed: string): Promise<void> {
    await inNewGeneration(this.#engine, this.#generations, feed, async (writer) => {
      this.#roles = await this.#generations.startOver(writer.generation, this.#roles);
      this.#writer = writer;
    });
  }

  async update(updates: PageUpdate[], mark?: string): Promise<void> {
    if (!this.#writer) throw new Error('An index without a position must be reset before it takes pages.');
    await this.#writer.update(updates, mark);
  }

  async finish(): Promise<void> {
    if (!this.#writer) return;
    await this.#writer.publish();
    const { generation } = this.#writer;
    if (generation !== this.#roles.live) await this.#generations.makeLive(generation, this.#roles);
  }
}

/** Gives `work` an empty generation at the start of `feed`, which is dropped if the work fails before it has a role. */
export async function inNewGeneration(
  engine: Engine,
  generations: Generations,
  feed: string,
  work: (writer: GenerationWriter) => Promise<void>,
): Promise<void> {
  const writer = new GenerationWriter(engine, await generations.create(), { feed, seq: 0 });
  try {
    await writer.storePosition();
    await work(writer);
  } catch (error) {
    // The first failure is the one to report, and the next rebuild drops what this cannot.
    await generations.dropSpare(writer.generation).catch(() => {});
    throw error;
  }
}
