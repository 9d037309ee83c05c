import { z } from 'zod';
import { AtpError } from '../../../../atp/error.ts';
import { Passport } from '../../../../atp/identity/passport.ts';
import type { Link } from '../../../../atp/transport.ts';
import { InvalidAgletException, SecurityException } from '../../../../lib/exceptions.ts';
import type { Upgraded } from '../../../../lib/host-link.ts';
import type { Bundle } from '../../bundler/bundle.ts';
import { failureOf, quotesAnAglet } from '../failures.ts';
import { type DispatchClient, fetchCode } from '../handover/dispatch-client.ts';
import type { CallTable } from '../host-calls/scope.ts';
import { NETWORK_ALLOWANCE_MS } from '../limits.ts';
import type { Needs } from '../needs.ts';
import { ask, type RequestOf, type ResponseOf } from '../network/wire.ts';
import type { Caller } from '../operations/caller.ts';
import { type Locator, STEPS_BEFORE_DETAINING } from '../operations/locator.ts';
import { address, agletId } from '../schemas.ts';
import type { Holds } from './holds.ts';
import type { Replacements } from './replacements.ts';

interface Parts extends Needs<'identity' | 'store' | 'clock' | 'limits' | 'places' | 'admission' | 'hooks'> {
  locator: Locator;
  dispatchClient: DispatchClient;
  replacements: Replacements;
  holds: Holds;
  loadCode(codeBase: string): Promise<Bundle>;
}

/** An `UPGRADE` that this server has sent, and the passport that it has signed for that. */
interface Offer {
  link: Link;
  id: string;
  bundle: string;
  signed?: Passport;
}

/**
 * Takes new code to an aglet, wherever it is. Only the holder knows the aglet's passport as it is now, and only the
 * owner can sign the next one, so the holder asks for that while it has the aglet still.
 */
export class Upgrades {
  readonly call: CallTable['upgradeAglet'] = {
    args: z.object({ id: agletId, codeBase: address, at: address.optional() }),
    handle: (args, { caller }) => this.#upgrade(args, caller),
  };
  readonly #parts: Parts;
  readonly #offers = new Set<Offer>();

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  /** Answers UPGRADE. */
  answer({ id, bundle, detain }: RequestOf<'UPGRADE'>, caller: Caller, link: Link): Promise<Upgraded> {
    const { store, limits, admission, hooks, locator, replacements } = this.#parts;
    async function passportFor(old: Passport, className: string): Promise<Passport> {
      const fields = { passport: String(old), className, bundle };
      const answer = await ask(link, 'REISSUE', fields, { timeoutMs: limits.patienceMs });
      const { passport } = admission.admitCaller(link.peer, answer.passport);
      if (passport?.isUpgradeOf(old) && passport.bundle === bundle && passport.className === className) return passport;
      throw new SecurityException('The new passport is not the old one with the new code.');
    }
    if (detain) this.#expect(id, caller);
    return locator.atHome(id, async (resident) => {
      replacements.check(resident, caller);
      const code = store.bundles.has(bundle) ? undefined : await fetchCode(link, bundle);
      if (code) await store.commit(() => store.bundles.put(code));
      return replacements.replace(resident, caller, { bundle, passportFor }).catch((error: unknown) => {
        const bytes = quotesAnAglet(error) && Buffer.byteLength(JSON.stringify(failureOf(error)));
        if (bytes)
          hooks.emit('answering', resident.passport, { place: link.peer.owner, detail: 'an exception', bytes });
        throw error;
      });
    });
  }

  /** Answers REISSUE. */
  reissue({ passport: text, className, bundle }: RequestOf<'REISSUE'>, link: Link): ResponseOf<'REISSUE'> {
    const { identity, store, clock, admission } = this.#parts;
    const old = admission.admitCaller(link.peer, text).passport as Passport;
    const offer = [...this.#offers].find((each) => each.link === link && each.id === old.id && each.bundle === bundle);
    const known = store.aglets.get(old.id);
    if (!offer || old.owner !== identity.owner || (known && !old.hasLabelsOf(Passport.verify(known.passport)))) {
      throw new SecurityException(`This server has not asked you to upgrade that aglet.`);
    }
    offer.signed = old.withCode(identity, { bundle, className }, clock.now());
    return { passport: String(offer.signed) };
  }

  async #upgrade(
    { id, codeBase, at }: { id: string; codeBase: string; at?: string },
    caller: Caller,
  ): Promise<Upgraded> {
    const { identity, store, clock, places, admission, locator, replacements, loadCode } = this.#parts;
    if (caller.passport) throw new SecurityException("An aglet cannot upgrade aglets. Its owner's server can.");
    const known = store.aglets.get(id);
    if (known) admission.checkMayUpgrade(caller, Passport.verify(known.passport));
    const code = await loadCode(codeBase);
    await store.commit(() => store.bundles.put(code));
    const bundle = code.hash;
    const passportFor = async (old: Passport, className: string): Promise<Passport> =>
      old.withCode(identity, { bundle, className }, clock.now());
    const here = places.urlOf('');
    let steps = 0;
    const step = (): { detain: boolean } => {
      const detain = ++steps > STEPS_BEFORE_DETAINING;
      // It may come by this server too.
      if (detain) this.#expect(id, caller);
      return { detain };
    };
    return locator
      .follow(
        { id, address: at ?? here, home: here, hop: 0 },
        {
          by: caller,
          here(resident) {
            step();
            return replacements.replace(resident, caller, { bundle, passportFor });
          },
          there: (link, _ref, { url }) => this.#offer({ link, id, bundle }, url, step().detain),
        },
      )
      .finally(() => this.#parts.holds.forget(id));
  }

  #expect(id: string, caller: Caller): void {
    const { store, admission, holds } = this.#parts;
    const row = store.aglets.get(id);
    if (!row) return;
    const passport = Passport.verify(row.passport);
    admission.checkMayUpgrade(caller, passport);
    holds.expect(passport);
  }

  async #offer(offer: Offer, url: string, detain: boolean): Promise<Upgraded> {
    const { store, limits, dispatchClient } = this.#parts;
    const { link, id, bundle } = offer;
    dispatchClient.offerCode(link, bundle);
    this.#offers.add(offer);
    try {
      const result = await ask(
        link,
        'UPGRADE',
        { id, bundle, detain },
        { timeoutMs: limits.operationMs + NETWORK_ALLOWANCE_MS },
      );
      const { signed } = offer;
      // From now on, this server does not take the aglet back with its old code.
      if (signed) await store.commit(() => store.aglets.setCode(signed, 'gone'));
      return { ...result, id };
    } catch (error) {
      if (!(error instanceof AtpError && offer.signed)) throw error;
      const doubt = `${url} has not said whether it upgraded the aglet ${id}, which has either its old code or the new.`;
      throw new InvalidAgletException(`${doubt} It is safe to try again. ${error.message}`, { cause: error });
    } finally {
      this.#offers.delete(offer);
    }
  }
}
