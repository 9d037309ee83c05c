import { AtpStatus } from '../../atp/frames/status.ts';
import type { Link } from '../../atp/transport.ts';
import { writeBody } from '../../contexts/runtime/core/network/wire.ts';
import type { Transfer } from '../../contexts/runtime/store/tables/aglet-table.ts';
import type { Cluster } from './cluster.ts';
import type { Life } from './machine.ts';
import { fieldsOf } from './network.ts';

// Tempting ways to get a hand-over wrong. Each replaces a method of a server's store or of its links.

export interface Shortcut {
  /** What the checks say of it. */
  result: RegExp;
  apply(cluster: Cluster): void;
}

const RECEIPT_AGE_MS = 10_000;
/** A verdict that changes is often seen before the second copy that it leads to. */
const DOUBLED = /^(Two copies|Verdict changed)/;
const LOST = /^Lost:/;
const lastVerdicts = new WeakMap<object, number>();

export function inEveryLife(change: (life: Life) => void): Shortcut['apply'] {
  return ({ machines }) => {
    for (const machine of machines) machine.onBirth.push(change);
  };
}

/** Run `before` and `after` in the transaction of each verdict. */
function aroundVerdicts(sql: (life: Life) => { before?: string; after?: string }): Shortcut['apply'] {
  return inEveryLife((life) => {
    const { receipts } = life.store;
    const decide = receipts.decide.bind(receipts);
    receipts.decide = (attempt, judge) => {
      const { before, after } = sql(life);
      if (before) life.machine.disk.all(before);
      const verdict = decide(attempt, judge);
      if (after) life.machine.disk.all(after);
      return verdict;
    };
  });
}

export function withLinks(change: (request: Link['request'], life: Life) => Link['request']): Shortcut['apply'] {
  return ({ network }) => {
    network.onLink = (link, life) => {
      link.request = change(link.request, life);
    };
  };
}

/** The sender acts on each acceptance that it hears, in whatever state the aglet's row is by then. */
function settlingWhere(guard: string): Shortcut['apply'] {
  return withLinks((send, { store, machine }) => async (request, options) => {
    const transfer = machine.disk.all<Transfer>(`SELECT id, seq FROM aglets WHERE status = 'leaving'`);
    const { id, seq } = transfer.find((each) => each.seq === fieldsOf(request).seq) ?? {};
    const response = await send(request, options);
    const isAccepted = id && response.status === AtpStatus.OKAY && fieldsOf(response).verdict === 'accepted';
    // The real code settles the transfer that is current, and would leave the others alone.
    const sql = `UPDATE aglets SET status = 'gone', hop = hop + 1, snapshot = NULL WHERE id = ? AND seq IS NOT ? AND ${guard}`;
    if (isAccepted) store.commit(() => machine.disk.all(sql, id, seq as number)).catch(() => {});
    return response;
  });
}

export const SHORTCUTS = {
  'resume-on-timeout': {
    result: DOUBLED,
    apply: withLinks(
      (send) => (request, options) =>
        send(request, options).catch((error) => {
          if (request.method !== 'DISPATCH' || error.code !== 'timeout') throw error;
          return { status: AtpStatus.OKAY, body: writeBody({ verdict: 'refused', reason: 'It took too long.' }) };
        }),
    ),
  },
  'no-flushes': {
    result: /^(Two copies|Verdict changed|Lost)/,
    apply: inEveryLife(({ store }) => {
      const commit = store.commit.bind(store);
      store.commit = (work) => commit(work, { mayBeLost: true });
    }),
  },
  'no-receipt-for-refusals': {
    result: DOUBLED,
    apply: aroundVerdicts(() => ({ after: 'DELETE FROM receipts WHERE refusal IS NOT NULL' })),
  },
  'receipts-expire': {
    result: DOUBLED,
    apply: aroundVerdicts(({ machine, clock }) => {
      const isOld = clock.now() - (lastVerdicts.get(machine) ?? 0) > RECEIPT_AGE_MS;
      lastVerdicts.set(machine, clock.now());
      return isOld ? { before: 'DELETE FROM receipts' } : {};
    }),
  },
  'floor-rejects-nothing': {
    result: DOUBLED,
    apply: aroundVerdicts(() => ({ before: 'UPDATE peers SET floor = 0' })),
  },
  'settle-unguarded': { result: LOST, apply: settlingWhere(`status IN ('here', 'leaving')`) },
  'settle-by-status': { result: LOST, apply: settlingWhere(`status = 'leaving'`) },
  'deduplicate-by-id': {
    result: LOST,
    apply: inEveryLife(({ store: { aglets } }) => {
      const putHere = aglets.putHere.bind(aglets);
      aglets.putHere = (aglet) => (aglets.get(aglet.id)?.status === 'gone' ? undefined : putHere(aglet));
    }),
  },
} satisfies Record<string, Shortcut>;

/** These show that the checks on posts and on the index can fail too. */
export const OTHER_FLAWS = {
  'repeats-are-stored': {
    result: /^Doubled post/,
    apply: ({ network }) => void network.onAnswer.push(({ to }) => to.disk.all('DELETE FROM post_marks')),
  },
  'posts-are-sent-once': {
    result: /^Lost post/,
    apply: withLinks(
      (send) => (request, options) =>
        send(request, options).catch((error) => {
          if (fieldsOf(request).port !== 'inbox' || request.method !== 'POST') throw error;
          return { status: AtpStatus.OKAY, body: writeBody({}) };
        }),
    ),
  },
  'posts-miss-the-checkpoint': {
    result: /^Lost post/,
    apply: inEveryLife(({ store: { outbox } }) => {
      const add = outbox.add.bind(outbox);
      outbox.add = (post) => (post.port === 'inbox' ? undefined : add(post));
    }),
  },
  'edits-go-unnoticed': {
    result: /the index is wrong/,
    apply: inEveryLife(({ machine: { sites } }) => {
      const site = sites?.site(sites.urls[0] as string);
      if (site) site.changedSince = (cursor) => Promise.resolve({ urls: [], cursor, remaining: 0 });
    }),
  },
} satisfies Record<string, Shortcut>;
