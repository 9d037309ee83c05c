import { AtpError } from '../../../../atp/error.ts';
import type { Passport } from '../../../../atp/identity/passport.ts';
import type { Link } from '../../../../atp/transport.ts';
import { messageOf } from '../../../../lib/error-record.ts';
import { AgletNotFoundException, SecurityException } from '../../../../lib/exceptions.ts';
import { within } from '../../../common/time/clock.ts';
import { deferred } from '../../../common/time/deferred.ts';
import { type Bundle, readBundle } from '../../bundler/bundle.ts';
import type { Frozen, Transfer } from '../../store/tables/aglet-table.ts';
import type { Verdict } from '../../store/tables/receipt-table.ts';
import { retryDelays } from '../limits.ts';
import type { Needs } from '../needs.ts';
import { storeNameOf } from '../network/peers.ts';
import { ShownPassports } from '../network/shown-passports.ts';
import { ask, type NamedPassport, type RequestOf, Unknown } from '../network/wire.ts';
import type { Cargo } from './cargo.ts';

/** What sets a hand-over apart from a plain dispatch. */
export type Purpose = Pick<RequestOf<'ADMIT'>, 'evicted' | 'port'>;

export interface OutgoingAglet extends Purpose {
  passport: Passport;
  hop: number;
  cargo: Cargo;
  /** The address of the context that it leaves, and the name of the one that it enters. */
  from: string;
  context: string;
}

export const NEVER_CAME = 'The connection broke before it arrived.';

export interface Inquiry {
  /** A link that the peer opened, to try before dialling it. */
  link?: Link;
  isWanted(): boolean;
  warn(text: string): void;
}

/** The code that a link may fetch, and the owners, bundles and contexts that it has admitted. */
interface Dealings {
  offered: Set<string>;
  admitted: Map<string, Promise<unknown>>;
}

type Parts = Needs<'store' | 'transport' | 'clock' | 'limits' | 'quotas'>;

/** The sender's half of the conversation in a hand-over. docs/internals/hand-over.md has the protocol. */
export class DispatchClient {
  readonly #parts: Parts;
  readonly #dealings = new WeakMap<Link, Dealings>();
  readonly #shown = new ShownPassports();
  /** For each transfer in doubt: how to give it a link to its peer. */
  readonly #inDoubt = new Map<Transfer, (link: Link) => void>();
  /** For each transfer: the error with which the peer answered, in place of a verdict. */
  readonly #objections = new WeakMap<Transfer, string>();
  /** Why the last request for a verdict got none, by the transfer's number. */
  readonly #problems = new Map<number, string>();

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  /** Step 1: learn that the peer would admit the aglet, and let it fetch the code. Nothing is at stake yet. */
  async prepare(link: Link, passport: Passport, context: string, { evicted, port }: Purpose = {}): Promise<void> {
    const dealings = this.offerCode(link, passport.bundle);
    const admission = `${passport.owner} ${passport.bundle} ${context} ${port?.name ?? ''}`;
    // Aglets that leave together share the question, or each would have the code fetched again.
    const answer =
      dealings.admitted.get(admission) ??
      ask(link, 'ADMIT', { passport: String(passport), evicted, port }, { context });
    dealings.admitted.set(admission, answer);
    try {
      await answer;
    } catch (error) {
      dealings.admitted.delete(admission);
      throw error;
    }
  }

  offerCode(link: Link, bundle: string): Dealings {
    const dealings = this.#dealings.get(link) ?? { offered: new Set(), admitted: new Map() };
    this.#dealings.set(link, dealings);
    dealings.offered.add(bundle);
    return dealings;
  }

  /** Answers FETCH. Code goes only to a server that has been offered an aglet made of it. */
  codeFor(link: Link, bundle: string): string {
    const text = this.#dealings.get(link)?.offered.has(bundle) ? this.#parts.store.bundles.text(bundle) : undefined;
    if (text === undefined) throw new AgletNotFoundException(`The code ${bundle} has not been offered to you.`);
    return text;
  }

  /**
   * Step 3, which `Arrivals.receiveDispatch` answers on the other server (arrivals.ts).
   * Gives no verdict if anything else comes back, or nothing. Only a delta or a mark that the peer cannot use is followed by another try.
   */
  async dispatch(link: Link, transfer: Frozen, outgoing: OutgoingAglet): Promise<Verdict | undefined> {
    const { passport, hop, cargo, from, context, evicted, port } = outgoing;
    try {
      const { peer: destination, seq, floor } = transfer;
      const fields = { destination, seq, floor, hop, evicted, port, from, origins: cargo.origins };
      const send = async (named: NamedPassport, payload: Buffer, delta?: Cargo['delta']): Promise<Verdict> => {
        this.#parts.quotas.noteSent(passport.owner, payload.length);
        const verdict = await ask(link, 'DISPATCH', { delta, ...named, ...fields }, { context, payload });
        if (verdict.verdict === 'accepted') this.#shown.note(link, named);
        return verdict;
      };
      const named = this.#shown.name(link, String(passport));
      const verdict = await send(named, cargo.payload, cargo.delta).catch((error) => {
        if (!(error instanceof Unknown && (cargo.whole || 'shown' in named))) throw error;
        return send({ passport: String(passport) }, cargo.whole?.() ?? cargo.payload);
      });
      // What the peer once admitted may be what it now refuses.
      if (verdict.verdict === 'refused') this.#dealings.get(link)?.admitted.clear();
      return verdict;
    } catch (error) {
      if (!(error instanceof AtpError)) this.#objections.set(transfer, messageOf(error));
      return undefined;
    }
  }

  /** Step 5: ask until there is a verdict. Gives none if the aglet came back first, which settles it too. */
  resolve(transfer: Transfer | Frozen, inquiry: Inquiry): Promise<Verdict | undefined> {
    return this.#inquire(transfer, inquiry).finally(() => this.#problems.delete(transfer.seq));
  }

  problemWith(seq: number): string | undefined {
    return this.#problems.get(seq);
  }

  async #inquire(transfer: Transfer | Frozen, { link, isWanted, warn }: Inquiry): Promise<Verdict | undefined> {
    const { transport, clock, limits } = this.#parts;
    // A floor must be on disk before it is sent, and only a freeze makes sure of that.
    const attempt = { destination: transfer.peer, seq: transfer.seq, floor: 'floor' in transfer ? transfer.floor : 0 };
    for (const delay of retryDelays(limits)) {
      if (!isWanted()) break;
      const call = deferred<Link>();
      this.#inDoubt.set(transfer, call.resolve);
      try {
        link ??= await Promise.race([transport.connect(transfer.destination), call.promise]);
        if (storeNameOf(link.peer) !== transfer.peer) throw new Error('Another server has that address now.');
        return this.#explained(transfer, await ask(link, 'RESOLVE', attempt));
      } catch (error) {
        if (messageOf(error) !== this.problemWith(transfer.seq) && isWanted()) {
          this.#problems.set(transfer.seq, messageOf(error));
          warn(`Its transfer to ${transfer.destination} is in doubt. ${messageOf(error)}`);
        }
        link = await within(clock, delay, call.promise, () => undefined);
      } finally {
        this.#inDoubt.delete(transfer);
      }
    }
    return undefined;
  }

  /** A peer has called. One that is behind NAT, or has changed its address, can be asked in no other way. */
  notice(link: Link): void {
    for (const [{ peer }, offer] of this.#inDoubt) if (peer === storeNameOf(link.peer)) offer(link);
  }

  /** A peer whose disk was full has no record of that, and knows only that the aglet never came. */
  #explained(transfer: Transfer, verdict: Verdict): Verdict {
    const objection = this.#objections.get(transfer);
    const isBlank = verdict.verdict === 'refused' && verdict.reason === NEVER_CAME;
    return isBlank && objection ? { ...verdict, reason: objection } : verdict;
  }
}

/** The receiver's end of FETCH. */
export async function fetchCode(link: Link, hash: string): Promise<Bundle> {
  const bundle = readBundle((await ask(link, 'FETCH', { bundle: hash })).text);
  if (bundle.hash !== hash) throw new SecurityException("The aglet's code is not the code that its owner signed.");
  return bundle;
}
