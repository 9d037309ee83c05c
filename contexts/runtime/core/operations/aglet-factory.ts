import { Passport, type Rights } from '../../../../atp/identity/passport.ts';
import type { Bearer } from '../../../../atp/identity/passport-format.ts';
import { messageOf } from '../../../../lib/error-record.ts';
import {
  AgletNotFoundException,
  CloneNotSupportedException,
  IllegalStateException,
} from '../../../../lib/exceptions.ts';
import type { AgletRef, Serialized } from '../../../../lib/host-link.ts';
import { within } from '../../../common/time/clock.ts';
import type { Bundle } from '../../bundler/bundle.ts';
import type { NewResident } from '../../store/tables/aglet-table.ts';
import { Interrupted } from '../failures.ts';
import type { Needs } from '../needs.ts';
import type { RealmKey, Realms } from '../realms/realms.ts';
import { Instance } from '../resident/instance.ts';
import type { Resident } from '../resident/resident.ts';
import type { Residents } from '../resident/residents.ts';
import { newbornSnapshot } from '../resident/snapshot.ts';
import type { Caller } from './caller.ts';
import type { Operations } from './operations.ts';

export interface CreationOptions {
  /** New code from the operator, with the rights that its passport gives; or the aglet whose code and rights it shares. */
  source: { bundle: Bundle; rights?: Rights } | { parent: Passport };
  /** Null for the default export. */
  className: string | null;
  init: Serialized;
  context: string;
  /** Chosen beforehand by a caller that must record it first. */
  id?: string;
  /** Another address of this server, for an aglet whose host reaches it by that one. */
  home?: string;
  /** Leave it inactive, to be sent elsewhere before its life begins. */
  isDormant?: boolean;
}

const ALL_RIGHTS: Rights = { sites: 'all', ports: 'all' };

interface Parts
  extends Needs<'identity' | 'store' | 'unsaved' | 'clock' | 'limits' | 'places' | 'events' | 'admission' | 'quotas'> {
  realms: Realms;
  residents: Residents;
  operations: Operations;
  newAgletId(): string;
}

/** The two ways in which an aglet comes to be: creation and cloning. */
export class AgletFactory {
  readonly #parts: Parts;

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  /** Resolves once it is stored and constructed. If it cannot be constructed, nothing of it stays. */
  async create({ source, className, init, context, id, home, isDormant }: CreationOptions): Promise<Resident> {
    const { identity, store, unsaved, residents } = this.#parts;
    if ('bundle' in source) await store.commit(() => store.bundles.put(source.bundle));
    const passportAs = (name: string): Passport => {
      const bearer = { ...this.#bearer(name, context, id), ...(home && { home }) };
      if ('parent' in source) return source.parent.forOffspring(identity, bearer);
      return Passport.issue(identity, { ...bearer, bundle: source.bundle.hash, rights: source.rights ?? ALL_RIGHTS });
    };
    const passport = passportAs(className ?? (await this.#defaultClassName(passportAs('default'))));

    const row = residentRow(passport, context, 0, { snapshot: newbornSnapshot(init), owed: 'onCreation' });
    await unsaved.commit(() => this.#put(passport, { ...row, activity: isDormant ? 'inactive' : 'active' }));
    const resident = residents.load(passport.id) as Resident;
    if (!isDormant) resident.emit('agletCreated');
    const failure = await residents.started(passport.id);
    if (!failure) return resident;

    resident.isSeized = true;
    await resident.checkpoints.commitLast(() => store.aglets.markDisposed(passport.id));
    residents.close(resident, failure);
    resident.emit('agletDisposed');
    throw cannotStart(passport.className, failure);
  }

  clone(original: Resident, caller: Caller): Promise<AgletRef> {
    const { identity } = this.#parts;
    return this.#parts.operations.run(original, caller, async (turnState) => {
      try {
        await original.callback(turnState, { name: 'onCloning' });
        const { context } = original;
        const passport = original.passport.forOffspring(identity, this.#bearer(original.passport.className, context));
        await original.checkpoints.commit(({ snapshot }) =>
          this.#put(passport, residentRow(passport, context, 0, { snapshot, owed: 'onClone' })),
        );
        const copy = this.#parts.residents.load(passport.id) as Resident;
        copy.emit('agletCloned', { parent: original.ref });
        return copy.ref;
      } catch (error) {
        throw new CloneNotSupportedException(`The aglet was not cloned: ${messageOf(error)}`, { cause: error });
      } finally {
        await original
          .callback({ turn: turnState.turn, isOperating: true }, { name: 'onCloned' })
          .catch((error) => original.fail('onCloned', error));
        await original.checkpoints.finishTurn(original.instance);
      }
    });
  }

  #put(passport: Passport, row: NewResident): void {
    this.#parts.quotas.checkRoom(passport, row.snapshot.length);
    this.#parts.store.aglets.putHere(row);
  }

  #bearer(className: string, context: string, id = this.#parts.newAgletId()): Bearer {
    const { places, clock } = this.#parts;
    return { id, className, home: places.urlOf(context), createdAt: clock.now() };
  }

  /** Only the code itself knows, so it is asked, in the domain where the aglet will run. */
  async #defaultClassName(draft: Passport): Promise<string> {
    const { admission, clock, limits } = this.#parts;
    const realm: RealmKey = { domain: admission.domainFor(draft), owner: draft.owner, bundle: draft.bundle };
    const refuse = (): never => {
      throw new IllegalStateException('There is no aglet yet.');
    };
    const probe: Instance = new Instance(this.#parts, realm, {
      call: refuse,
      ask: refuse,
      log: (text) => this.#parts.events.log(text),
      uncaught: () => {},
      fault: (reason) => probe.end(new Interrupted(`It was stopped: ${reason}.`)),
    });
    try {
      return String(await within(clock, limits.operationMs, probe.perform({ op: 'findClass', name: '' }), refuse));
    } catch (error) {
      throw cannotStart('The aglet', error as Error);
    } finally {
      probe.end(new Interrupted('It has answered.'));
    }
  }
}

export function residentRow(
  passport: Passport,
  context: string,
  hop: number,
  checkpoint: Pick<NewResident, 'snapshot' | 'owed'>,
): NewResident {
  const { id, owner, bundle, className, home, family } = passport;
  const labels = { id, owner, bundle, className, home, isClone: id !== family, passport: String(passport) };
  return { context, hop, activity: 'active', ...labels, ...checkpoint };
}

function cannotStart(who: string, error: Error): Error {
  if (error instanceof AgletNotFoundException) return error;
  const cause = error instanceof Interrupted ? undefined : error;
  return new AgletNotFoundException(`${who} cannot start: ${error.message}`, { cause });
}
