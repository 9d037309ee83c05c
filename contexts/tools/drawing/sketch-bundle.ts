import { z } from 'zod';
import { framesOf } from '../../../lib/error-record.ts';
import type { AgletFacts } from '../../../lib/host-link.ts';
import type { Sketch, SketchedState } from '../../../lib/machine/sketch.ts';
import type { Bundle } from '../../runtime/bundler/bundle.ts';
import { StackMapper } from '../../runtime/bundler/stack-mapper.ts';
import { errorRecord } from '../../runtime/core/schemas.ts';
import type { Task } from '../../runtime/domains/protocol.ts';
import { SandboxDomain } from '../../runtime/domains/sandbox/sandbox-domain.ts';

const MAX_STATES = 200;
const MAX_EDGES = 1000;
/** Past the sandbox's own limits, for code that has kept the kernel from answering. */
const PATIENCE_MS = 30_000;

const names = z.array(z.string());
/** A sketch comes out of an aglet's realm, and so may be anything. */
export const sketchSchema: z.ZodType<Sketch> = z.object({
  name: z.string(),
  initial: z.string(),
  answers: names,
  states: z
    .array(
      z.object({
        name: z.string(),
        parent: z.string().optional(),
        initial: z.string().optional(),
        travels: z.boolean(),
        isFinal: z.boolean(),
        answers: names,
      }),
    )
    .max(MAX_STATES)
    .refine(isTree),
  edges: z
    .array(
      z.object({
        from: z.string().optional(),
        to: z.string(),
        cause: z.enum(['event', 'next', 'timeout', 'failure']),
        detail: z.union([z.string(), z.number()]).optional(),
        guard: z.string().optional(),
      }),
    )
    .max(MAX_EDGES),
});
const done = z.object({
  op: z.literal('done'),
  task: z.number(),
  outcome: z.object({ error: errorRecord.optional(), value: z.unknown().optional() }),
});

const NOWHERE = 'atp://nowhere.invalid:4434/';
const FACTS: AgletFacts = {
  id: '0'.repeat(16),
  address: NOWHERE,
  home: NOWHERE,
  hop: 0,
  className: '',
  bundle: '',
  owner: '',
  createdAt: 0,
};

/**
 * Constructs the class, or else the default export, in the sandbox, on no host, and runs none of its callbacks.
 * Null if it is no machine.
 */
export async function sketchBundle(bundle: Bundle, className = ''): Promise<Sketch | null> {
  const domain = new SandboxDomain();
  try {
    const { success, data } = sketchSchema.nullable().safeParse(await performTasks(domain, bundle, className));
    if (success) return data;
    throw new Error(`A drawing has room for ${MAX_STATES} states and ${MAX_EDGES} transitions, all named by strings.`);
  } finally {
    await domain.close();
  }
}

function performTasks(domain: SandboxDomain, bundle: Bundle, className: string): Promise<unknown> {
  const tasks: Task[] = [{ op: 'start', facts: { ...FACTS, className }, state: null }, { op: 'sketch' }];
  return new Promise((resolve, reject) => {
    const stopped = (_who: unknown, reason: string): void => reject(new Error(`The aglet was stopped: ${reason}.`));
    const perform = (task: number): void => realm.deliver({ instance: 1, task, ...(tasks[task] as Task) });
    const realm = domain.openRealm('', bundle, {
      stopped,
      lost: stopped,
      // To its constructor, the host has no properties, aglets or sites.
      answer: (query) => ({ value: String(Object(query).name).startsWith('list') ? [] : null }),
      receive(report) {
        const { data } = done.safeParse(report);
        if (!data) return;
        const error = data.outcome.error && new StackMapper(bundle.map).mapError(data.outcome.error);
        if (error) reject(new Error(error.message + framesOf(error)));
        else if (data.task === 0) perform(1);
        else resolve(data.outcome.value);
      },
    });
    setTimeout(stopped, PATIENCE_MS, undefined, 'it did not describe its machine').unref();
    perform(0);
  });
}

/** Each group comes before its members, so none is inside itself. */
function isTree(states: SketchedState[]): boolean {
  const indexOf = (name: string): number => states.findIndex((state) => state.name === name);
  return states.every(
    ({ name, parent }, index) =>
      indexOf(name) === index &&
      (parent === undefined || (indexOf(parent) < index && states[indexOf(parent)]?.initial !== undefined)),
  );
}
