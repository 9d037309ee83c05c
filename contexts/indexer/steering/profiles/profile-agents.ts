import type { AgletProxy } from '../../../../lib/aglet-proxy.ts';
import { askOne, type Kqml, kqmlMessage, tell } from '../../../../lib/kqml/kqml.ts';
import type {
  PersonalAnswer,
  PersonalSearch,
  ProfileFacts,
  StatedInterest,
} from '../../../../lib/services/profiles.ts';
import { WrongProfileError } from '../../search/public-search.ts';
import type { BuiltInAglets } from '../built-in-aglets.ts';
import type { Profile } from './profile-book.ts';

const MIDDLE_AGENT = 'middle-agent';

/** The indexer's side of the conversation with the agents of sample-aglets/middle-agent.ts. */
export class ProfileAgents {
  readonly #builtIns: Pick<BuiltInAglets, 'send'>;

  constructor(builtIns: Pick<BuiltInAglets, 'send'>) {
    this.#builtIns = builtIns;
  }

  /** Its personal agent, which is made if there is none. */
  async open(profile: Profile): Promise<AgletProxy> {
    // A search that was under way must not bring a deleted profile back.
    if (profile.isDeleted) throw new WrongProfileError();
    return this.#builtIns.send(MIDDLE_AGENT, 'open', profile.id);
  }

  search(profile: Profile, search: PersonalSearch): Promise<PersonalAnswer> {
    return this.#ask(profile, askOne('search', search));
  }

  facts(profile: Profile): Promise<ProfileFacts> {
    return this.#ask(profile, askOne('profile'));
  }

  async state(profile: Profile, interests: StatedInterest[]): Promise<void> {
    await this.#send(profile, tell(interests, 'interests'));
  }

  async forget({ id }: Profile): Promise<void> {
    // The personal agent ends first, so that it cannot tell again what the others forget.
    const agent = await this.#builtIns.send<AgletProxy | null>(MIDDLE_AGENT, 'find', id);
    await agent?.dispose();
    await this.#builtIns.send(MIDDLE_AGENT, 'forget', id);
  }

  async #ask<Answer>(profile: Profile, question: Kqml): Promise<Answer> {
    const answer = await this.#send<Answer>(profile, { ...question, replyWith: 'indexer' });
    if (answer?.performative === 'tell') return answer.content;
    throw new Error(`The personal agent is sorry: ${answer?.comment}`);
  }

  async #send<Answer>(profile: Profile, message: Kqml): Promise<Kqml<Answer> | null> {
    const receiver = await this.open(profile);
    return receiver.sendMessage(kqmlMessage({ ...message, receiver, language: 'JavaScript' }));
  }
}
