import { UnsavedCheckpoints } from '../../contexts/runtime/core/resident/unsaved-checkpoints.ts';
import type { Cluster } from './cluster.ts';
import { inEveryLife, type Shortcut, withLinks } from './shortcuts.ts';
import { silence } from './world.ts';

// Tempting ways to get durable turns, and circles of waits, wrong.

const LEFT_OUT_MS = 100;

/** For as long as that cluster runs. */
function replace<Name extends 'add' | 'saved'>(
  cluster: Cluster,
  name: Name,
  wrap: (real: UnsavedCheckpoints[Name]) => UnsavedCheckpoints[Name],
): void {
  const { prototype } = UnsavedCheckpoints;
  const real = prototype[name];
  prototype[name] = wrap(real);
  cluster.onEnd.push(() => {
    prototype[name] = real;
  });
}

/** The commit for a reply takes the aglet that gives it, but not a local one that this aglet has asked. */
function leaveOutTheAsked(cluster: Cluster): void {
  const { world, custody } = cluster;
  const asked = new Set<string>();
  inEveryLife(({ runtime, machine }) =>
    runtime.events.listenToTraces((event) => {
      if (event.type !== 'message') return;
      const isLocal = custody.aglets.get(event.sender ?? '')?.holder === machine;
      if (isLocal) asked.add(event.aglet.id);
      else asked.delete(event.aglet.id);
    }),
  )(cluster);
  replace(
    cluster,
    'add',
    (add) =>
      function (this: UnsavedCheckpoints, id, entry) {
        if (asked.has(id)) world.clock.after(LEFT_OUT_MS, () => add.call(this, id, entry));
        else add.call(this, id, entry);
      },
  );
}

export const TURN_SHORTCUTS = {
  'reply-before-commit': {
    result: /^Not committed/,
    apply: (cluster) =>
      replace(
        cluster,
        'saved',
        (saved) =>
          async function (this: UnsavedCheckpoints) {
            saved.call(this).catch(() => {});
          },
      ),
  },
  'commit-only-who-answers': { result: /^(Not committed|Committed apart)/, apply: leaveOutTheAsked },
  'commit-only-on-demand': {
    result: /^Late/,
    apply: ({ machines }) => {
      for (const { options } of machines) options.limits = { ...options.limits, unsavedMs: 5000 };
    },
  },
  'commit-every-turn': {
    result: /^Needless write/,
    apply: inEveryLife(({ runtime, store, machine }) =>
      runtime.events.listenToTraces(({ type, aglet }) => {
        const rewrite = () => machine.disk.all('UPDATE aglets SET snapshot = snapshot WHERE id = ?', aglet.id);
        if (type === 'reply') store.commit(rewrite).catch(() => {});
      }),
    ),
  },
  'circles-only-on-one-server': {
    result: /^Unbroken circle/,
    apply: withLinks((send) => (request, options) => (request.method === 'STUCK' ? silence() : send(request, options))),
  },
} satisfies Record<string, Shortcut>;
