import { IllegalStateException } from '../../../../lib/exceptions.ts';
import type { AgletRef, AgletRequest, RequestResult } from '../../../../lib/host-link.ts';
import { Message } from '../../../../lib/message.ts';
import { MessageManager } from '../../../../lib/message-manager.ts';
import type { Needs } from '../needs.ts';
import type { Instance } from '../resident/instance.ts';
import type { Turn } from '../resident/mailbox.ts';
import type { CallingAglet, Resident } from '../resident/resident.ts';
import type { Caller } from './caller.ts';
import type { LentMessage, Messaging } from './messaging.ts';

const MAX_KINDS = 16;

/** The calls that one aglet has made to another, with none to a third in between. */
interface Series {
  calleeId: string;
  kinds: string[];
  /** Since a loan was last of use. One is tried whenever this doubles, so that useless ones cost little. */
  calls: number;
  lent?: LentMessage;
}

interface Parts extends Needs<'limits' | 'events' | 'admission' | 'residents'> {
  messaging: Messaging;
}

/**
 * Spares two aglets of one sandbox the way through this thread, which costs more than most handlers do. When one keeps
 * calling the other, and that is idle, its mailbox gives an ordinary turn to the next message before it is sent: a `Loan`.
 */
export class Loans {
  readonly #parts: Parts;
  readonly #series = new WeakMap<Instance, Series>();

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  /** That call is being made. If it goes well, a loan may follow its reply. */
  note(borrower: CallingAglet, caller: Caller, { id }: AgletRef, request: AgletRequest): void {
    const { instance, wait } = borrower;
    if (request.op !== 'message' || request.type !== Message.SYNCHRONOUS || !wait || !instance.thread) return;
    const callee = this.#parts.residents.peek(id);
    if (callee?.instance?.thread !== instance.thread) return;
    wait.afterReturn = () => {
      let series = this.#series.get(instance);
      if (series?.calleeId !== id) series = { calleeId: id, kinds: [], calls: 0 };
      this.#series.set(instance, series);
      if (!series.kinds.includes(request.kind)) series.kinds = [request.kind, ...series.kinds].slice(0, MAX_KINDS);
      if (++series.calls < 2 || !Number.isInteger(Math.log2(series.calls)) || callee.mailbox.holder) return;
      const lend = (turn: Turn): Promise<void> => this.#lend(callee, turn, series, borrower, caller);
      void callee.schedule(MessageManager.MIN_PRIORITY, lend);
    };
  }

  /** The sandbox has begun to handle this message under a loan, and its sender now waits like any other. */
  claim({ instance, wait }: CallingAglet, request: AgletRequest): Promise<RequestResult> {
    const series = this.#series.get(instance);
    const lent = series?.lent;
    if (!lent || request.op !== 'message' || !lent.kinds.includes(request.kind))
      throw new IllegalStateException('No turn was lent for this message.');
    series.lent = undefined;
    return lent.claim(request, wait);
  }

  async #lend(callee: Resident, turn: Turn, series: Series, borrower: CallingAglet, caller: Caller): Promise<void> {
    const { limits, events, messaging } = this.#parts;
    if (events.isTraced || !isOnlyCalling(borrower) || !isIdle(callee, borrower.instance)) return;
    const kinds = series.kinds.filter((kind) => this.#admits(callee, caller, kind));
    const maxSize = Math.min(limits.valueSize, limits.mailboxSize);
    const loan = { borrower: borrower.instance.number, ref: callee.ref, kinds, maxSize };
    const lent = messaging.lend(callee, turn, loan, borrower.resident.sender);
    series.lent = lent;
    callee.mailbox.whenWanted(() => borrower.instance.thread?.endLoan());
    void lent.wasUsed.then((wasUsed) => {
      if (wasUsed) series.calls = 1;
    });
    await lent.ended;
  }

  #admits(callee: Resident, caller: Caller, kind: string): boolean {
    try {
      this.#parts.admission.checkMayMessage(caller, callee, kind);
      return true;
    } catch {
      return false;
    }
  }
}

/** Then nothing can be done to it, such as a pause, without a word to its sandbox. */
function isOnlyCalling({ resident, instance, turnState }: CallingAglet): boolean {
  const isInTurn = turnState !== undefined && !turnState.isOperating && turnState.turn === resident.mailbox.holder;
  return isInTurn && instance.calls.size === 0 && !instance.isPaused && !instance.isEnded;
}

/** A message would be taken at once, in a turn that holds the mailbox, and its reply would wait for no commit. */
function isIdle({ instance, mailbox, activity, traits, refusesMessages }: Resident, borrower: Instance): boolean {
  const isOpen = activity === 'active' && !refusesMessages && !traits.hasUnqueuedKinds && !mailbox.hasQueue;
  return isOpen && instance?.isAtRest === true && instance.thread === borrower.thread && !instance.staged.isPending;
}
