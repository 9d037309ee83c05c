import type { CommandRun } from '../../common/control-protocol.ts';
import type { Clock } from '../../common/time/clock.ts';
import type { FeedCursor, FeedEntry, Revision } from '../repository/history.ts';
import type { Repository } from '../repository/repository.ts';
import { watchOf } from '../watches.ts';
import type { SubscriberReport, Subscriptions } from './delivery/subscriptions.ts';
import { newKeys } from './delivery/webhook.ts';
import type { FeedStore, IndexNowTarget, Target, TokenRecord } from './feed-store.ts';
import { isInFeed, readFeed } from './reading.ts';
import { hashOfToken, newToken } from './tokens.ts';

type Which = { kind: Target['kind']; id: string };

export type FeedCommands = {
  /** Waits for entries, but may give none. Ask again from `next`. */
  follow(args: { feed?: string; seq: number }, run: CommandRun): Promise<{ entries: FeedEntry[]; next: FeedCursor }>;
  revision(args: { url: string; seq?: number }): Promise<{ revision: Revision; history: FeedEntry[] }>;
  addToken(args: { name: string }): Promise<{ name: string; token: string }>;
  tokens(args: object): Promise<TokenRecord[]>;
  revokeToken(args: { name: string }): Promise<void>;
  addWebhook(args: {
    url: string;
    site?: string;
    since?: number;
    scheme: 'hmac' | 'ed25519';
  }): Promise<{ id: string; key: string }>;
  addIndexNow(args: Omit<IndexNowTarget, 'kind'> & { since?: number }): Promise<{ id: string }>;
  subscribers(args: Pick<Which, 'kind'>): Promise<SubscriberReport[]>;
  removeSubscriber(args: Which): Promise<void>;
  resumeSubscriber(args: Which): Promise<void>;
};

const FOLLOW = { limit: 1000, waitMs: 60_000 };

/** What the `aglets` command can ask of an indexer's feeds. */
export function feedCommands(
  repository: Repository,
  store: FeedStore,
  subscriptions: Subscriptions,
  clock: Clock,
): FeedCommands {
  return {
    async follow({ feed, seq }, { signal }) {
      const head = await repository.feedHead();
      if (feed === undefined ? seq > head.seq : !(await isInFeed(repository, { feed, seq }))) {
        throw new Error(
          `This feed ends at ${head.seq}, and ${seq} is not from it. If the index was made anew or restored, start again with --since 0.`,
        );
      }
      const { entries, next } = await readFeed(repository, clock, { since: seq, signal, ...FOLLOW });
      return { entries, next: await repository.history.cursorAt(next) };
    },

    async revision({ url, seq }) {
      const history = await repository.history.ofPage(url);
      if (history.length === 0)
        throw new Error(`${url} has never been in the index. \`aglets pages\` lists the pages.`);
      const revision = await repository.history.revision(url, seq);
      if (revision) return { revision, history };
      throw new Error(
        `Change ${seq} is not of ${url}. Its latest are: ${history.map((entry) => entry.seq).join(', ')}`,
      );
    },

    async addToken({ name }) {
      const token = newToken();
      const record = { name, createdAt: new Date(clock.now()).toISOString() };
      if (await store.addToken(record, hashOfToken(token))) return { name, token };
      throw new Error(`There is a token named "${name}" already. Choose another name, or revoke it first.`);
    },

    tokens: () => store.tokens(),

    async revokeToken({ name }) {
      if (await store.removeToken(name)) return;
      throw new Error(`There is no token named "${name}". \`aglets token list\` shows the names.`);
    },

    async addWebhook({ url, site, since, scheme }) {
      if (site) await watchOf(repository, site);
      const { secret, key } = newKeys(scheme);
      return { id: await subscriptions.add({ kind: 'webhook', url, site, secret }, since), key };
    },

    async addIndexNow({ since, ...target }) {
      await watchOf(repository, target.site);
      return { id: await subscriptions.add({ kind: 'indexnow', ...target }, since) };
    },

    subscribers: ({ kind }) => subscriptions.list(kind),
    removeSubscriber: ({ kind, id }) => subscriptions.remove(kind, id),
    resumeSubscriber: ({ kind, id }) => subscriptions.resume(kind, id),
  };
}
