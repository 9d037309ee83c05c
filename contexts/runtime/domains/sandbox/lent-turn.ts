import type { ArgsOf, HostCalls } from '../../../../lib/host-link.ts';
import type { Handling, Loan, Report } from '../protocol.ts';
import { type Delivery, deliveryOf, type FromWorker, type Lending } from './worker-protocol.ts';

type Call = Extract<Report, { op: 'call' }> & { args: ArgsOf<HostCalls['request']> };

/**
 * The worker's side of a `Loan`. It passes the borrower's call to the lent aglet, and a plain reply back, for as long as
 * neither has anything else to tell the host. It decides nothing: the host has admitted these messages, and holds the
 * mailbox for them.
 */
export class LentTurn {
  readonly #realm: number;
  readonly #command: Omit<Lending['command'], 'loan'>;
  readonly #loan: Loan;
  readonly #borrowersRealm: number;
  /** The one that is being handled. */
  #call?: Call;
  #isUsed = false;

  constructor({ realm, command: { loan, ...command } }: Lending, borrowersRealm: number) {
    this.#realm = realm;
    this.#command = command;
    this.#loan = loan;
    this.#borrowersRealm = borrowersRealm;
  }

  /** The command that the host would send on hearing all this, if that is all that it would do. */
  follow(said: FromWorker[]): Delivery | undefined {
    try {
      return this.#call ? this.#returnReply(this.#call, said) : this.#passCall(said);
    } catch {
      // A realm may say anything. The host judges it.
      return undefined;
    }
  }

  /** What the host must hear before anything else: the call that its turn is now for, or that the turn has ended. */
  close(): FromWorker {
    const call = this.#call;
    if (call) return reportOf(this.#borrowersRealm, { ...call, args: { ...call.args, isBegun: true } });
    const { instance, task } = this.#command;
    const value: Handling = this.#isUsed ? 'handled' : 'not-handled';
    return reportOf(this.#realm, { op: 'done', instance, task, outcome: { value } });
  }

  #passCall(said: FromWorker[]): Delivery | undefined {
    if (said.length > 1) return undefined;
    const { borrower, ref, kinds } = this.#loan;
    const call = this.#read(said[0], this.#borrowersRealm, borrower) as Call | undefined;
    if (call?.op !== 'call' || call.name !== 'request' || call.args.target.id !== ref.id) return undefined;
    const { request } = call.args;
    if (request.op !== 'message' || request.type !== this.#command.type || request.timeout !== undefined)
      return undefined;
    const { kind, arg } = request;
    if (!kinds.includes(kind) || typeof arg !== 'string') return undefined;
    this.#call = call;
    return deliveryOf(this.#realm, { ...this.#command, kind, arg, timeStamp: Date.now() });
  }

  #returnReply({ instance: borrower, call }: Call, said: FromWorker[]): Delivery | undefined {
    if (said.length > 2) return undefined;
    const { instance, task } = this.#command;
    const reports = said.map((each) => this.#read(each, this.#realm, instance));
    const done = reports.pop();
    if (done?.op !== 'done' || done.task !== task || !('value' in done.outcome) || done.outcome.value !== 'handled')
      return undefined;
    const [first] = reports;
    const reply =
      first?.op === 'answer' && first.task === task && 'reply' in first.answer ? first.answer.reply : undefined;
    if (reports.length > 0 && typeof reply !== 'string') return undefined;
    this.#call = undefined;
    this.#isUsed = true;
    const outcome = { value: { ref: this.#loan.ref, reply } };
    return deliveryOf(this.#borrowersRealm, { op: 'settle', instance: borrower, call, outcome });
  }

  #read(said: FromWorker | undefined, realm: number, instance: number): Report | undefined {
    if (said?.op !== 'report' || said.realm !== realm || said.text.length > this.#loan.maxSize) return undefined;
    const report: Report = JSON.parse(said.text);
    return report.instance === instance ? report : undefined;
  }
}

function reportOf(realm: number, report: Report): FromWorker {
  return { op: 'report', realm, text: JSON.stringify(report) };
}
