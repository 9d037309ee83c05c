import { messageOf } from '../../../../lib/error-record.ts';
import type { ProfileFacts } from '../../../../lib/services/profiles.ts';
import { shellWord } from '../../../common/shell-word.ts';
import type { Clock } from '../../../common/time/clock.ts';
import type { SearchQuery } from '../../search/search-index.ts';
import type { ProfileAgents } from './profile-agents.ts';
import type { Profile, ProfileBook } from './profile-book.ts';
import type { PersonalResults } from './profile-search.ts';
import { parseInterests, parseProfileName } from './stated-interests.ts';

export type ProfileEntry = Omit<Profile, 'id'>;

export interface ProfileReport extends ProfileEntry, ProfileFacts {
  /** The ID of its personal agent. */
  agent: string;
}

export type ProfileCommands = ReturnType<typeof profileCommands>;

interface Parts {
  book: ProfileBook;
  agents: ProfileAgents;
  clock: Clock;
  search(query: SearchQuery, token: string): Promise<PersonalResults>;
  remove(profile: Profile): Promise<void>;
}

export function profileCommands({ book, agents, clock, search, remove }: Parts) {
  const toFinish = ({ name }: Profile): string => `To finish, run: aglets profile delete ${shellWord(name)}`;

  function living(name: string): Profile {
    const profile = book.named(name);
    if (profile.isDeleted) throw new Error(`The profile "${profile.name}" is half deleted. ${toFinish(profile)}`);
    return profile;
  }

  async function reportOn(profile: Profile): Promise<ProfileReport> {
    const agent = String((await agents.open(profile)).getAgletID());
    return { ...entryOf(profile), agent, ...(await agents.facts(profile)) };
  }

  return {
    async newProfile(args: { name: string; interests: string[] }): Promise<{ name: string; token: string }> {
      const { name, interests } = args;
      const stated = parseInterests(interests);
      const { profile, token } = await book.add(parseProfileName(name), clock.now());
      await agents.state(profile, stated).catch(async (error) => {
        // Nobody has its token, so it would be of no use.
        await remove(profile).catch(() => {});
        throw error;
      });
      return { name: profile.name, token };
    },

    /** It wakes no agent. */
    profiles: async (_args: object): Promise<ProfileEntry[]> => book.all().map(entryOf),
    profile: async ({ name }: { name: string }): Promise<ProfileReport> => reportOn(living(name)),

    async setInterests({ name, interests }: { name: string; interests: string[] }): Promise<ProfileReport> {
      const profile = living(name);
      await agents.state(profile, parseInterests(interests));
      return reportOn(profile);
    },

    async deleteProfile({ name }: { name: string }): Promise<{ name: string }> {
      const profile = book.named(name);
      await remove(profile).catch((error) => {
        throw new Error(`Its token is void, but it is not forgotten yet: ${messageOf(error)} ${toFinish(profile)}`);
      });
      return { name: profile.name };
    },

    personalSearch: ({ token, ...query }: SearchQuery & { token: string }): Promise<PersonalResults> =>
      search(query, token),
  };
}

function entryOf({ id: _id, ...entry }: Profile): ProfileEntry {
  return entry;
}
