import { messageOf } from '../../../../lib/error-record.ts';
import type { ProfileService } from '../../../../lib/services/profiles.ts';
import type { Store } from '../../../runtime/store/store.ts';
import type { Notes } from '../../../runtime/store/tables/notes.ts';
import type { SearchIndex, SearchQuery } from '../../search/search-index.ts';
import { termsOf } from '../../search/words.ts';
import type { BuiltInAglets } from '../built-in-aglets.ts';
import type { InterestBoard } from '../regions/interest-board.ts';
import { ProfileAgents } from './profile-agents.ts';
import { type Profile, ProfileBook } from './profile-book.ts';
import { type ProfileCommands, profileCommands } from './profile-commands.ts';
import { type PersonalResults, ProfileSearch, type ProfileSearchParts } from './profile-search.ts';
import { RegionalShares } from './regional-shares.ts';

interface ProfilesParts extends Omit<ProfileSearchParts, 'agents'> {
  builtIns: BuiltInAglets;
  store: Pick<Store, 'notes'>;
  board: InterestBoard;
}

/** An indexer's profiles. Until the first is made, no agent exists and nothing runs. */
export class Profiles {
  readonly commands: ProfileCommands;
  readonly #book: ProfileBook;
  readonly #agents: ProfileAgents;
  readonly #searches: ProfileSearch;
  readonly #shares: RegionalShares;
  readonly #tasks: Notes<true>;
  readonly #warn: (text: string) => void;
  #isClosed = false;

  constructor({ builtIns, store, board, ...parts }: ProfilesParts) {
    this.#book = new ProfileBook(store.notes('profiles'));
    this.#tasks = store.notes('profile tasks');
    this.#agents = new ProfileAgents(builtIns);
    this.#searches = new ProfileSearch({ ...parts, agents: this.#agents });
    this.#shares = new RegionalShares(board, parts.clock);
    this.#warn = parts.warn;
    this.commands = profileCommands({
      book: this.#book,
      agents: this.#agents,
      clock: parts.clock,
      search: (query, token) => this.search(query, token),
      remove: (profile) => this.#remove(profile),
    });
    builtIns.offer('profiles', {
      search: (query) => this.#searches.urlsFor(query),
      rate: (urls, interests) => rate(parts.index, urls, interests),
      steer: async (region, wishes) => this.#shares.set(region, wishes),
      reopen: async () => {
        await this.#tasks.set('reopen', true);
        this.#catchUp();
      },
    } satisfies ProfileService);
    builtIns.onStarted(() => this.#catchUp());
  }

  /** Rejects with `WrongProfileError`, or as any search does. */
  async search(query: SearchQuery, token: string): Promise<PersonalResults> {
    return this.#searches.search(this.#book.withToken(token), query);
  }

  close(): void {
    this.#isClosed = true;
    this.#shares.close();
  }

  #remove(profile: Profile): Promise<void> {
    return this.#book.remove(profile, async () => {
      this.#searches.forget(profile);
      await this.#agents.forget(profile);
      this.#shares.publish();
    });
  }

  /** Finishes deletions that were cut short, and gives a new middle agent the profiles of the old one. */
  #catchUp(): void {
    const work = async (): Promise<void> => {
      const mustReopen = this.#tasks.get('reopen');
      for (const profile of this.#book.all()) {
        if (this.#isClosed) return;
        if (profile.isDeleted) await this.#remove(profile);
        else if (mustReopen) await this.#agents.open(profile);
      }
      if (mustReopen) await this.#tasks.delete('reopen');
    };
    work().catch((error) => {
      if (!this.#isClosed) this.#warn(`The profiles will be put in order at the next start: ${messageOf(error)}`);
    });
  }
}

async function rate(index: Pick<SearchIndex, 'rate'>, urls: string[], interests: string[]): Promise<number[][]> {
  const pages = await index.rate(
    urls,
    interests.map((words) => words.split(' ').map(termsOf)),
  );
  const best = interests.map((_, column) =>
    Math.max(Number.MIN_VALUE, ...pages.map(({ scores }) => scores[column] ?? 0)),
  );
  const scoresOf = new Map(pages.map(({ url, scores }) => [url, scores]));
  return urls.map((url) => best.map((most, column) => (scoresOf.get(url)?.[column] ?? 0) / most));
}
