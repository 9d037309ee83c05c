import type { HostLink } from './host-link.ts';
import { Printable } from './printable.ts';

/** An aglet's control over its own mailbox. */
export class MessageManager extends Printable {
  static readonly MIN_PRIORITY = 1;
  static readonly NORM_PRIORITY = 5;
  static readonly MAX_PRIORITY = 10;
  /** Handled at once, beside whatever turn is running. */
  static readonly NOT_QUEUED = 11;
  /** Combine it with a priority (`|`): a message of that kind wakes the aglet when it is inactive. */
  static readonly ACTIVATE_AGLET = 0x10;

  readonly #link: HostLink;
  readonly #id: string;

  /** @internal */
  constructor(link: HostLink, id: string) {
    super();
    this.#id = id;
    this.#link = link;
  }

  /** Higher goes first; within a priority, first come, first served. Priorities travel with the aglet. */
  setPriority(kind: string, priority: number): void {
    this.#link.ask('setPriority', { kind, priority });
  }

  /** Let other messages through until one of them notifies, or `timeout` milliseconds pass (0: no limit). */
  waitMessage(timeout = 0): Promise<void> {
    return this.#link.call('waitMessage', { timeout });
  }

  /** The turn that has waited longest runs now; this one goes on after it. */
  notifyMessage(): Promise<void> {
    return this.#link.call('notifyMessage', { all: false });
  }

  notifyAllMessages(): Promise<void> {
    return this.#link.call('notifyMessage', { all: true });
  }

  /** Release the mailbox. The rest of this turn runs beside the following ones. */
  exitMonitor(): void {
    this.#link.ask('exitMonitor', {});
  }

  /** Cancel the queued messages and take no more, until the aglet next arrives or is activated. */
  destroy(): void {
    this.#link.ask('closeMailbox', {});
  }

  override toJSON(): object {
    return { aglet: this.#id };
  }
}
