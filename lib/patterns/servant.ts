import { Aglet } from '../aglet.ts';
import type { AgletID } from '../aglet-id.ts';
import type { AgletProxy } from '../aglet-proxy.ts';
import type { Message } from '../message.ts';

export interface Orders<Argument> {
  master: AgletProxy;
  argument: Argument;
}

export function ordersFrom(master: Aglet | AgletProxy, argument: unknown): Orders<unknown> {
  return { master: master instanceof Aglet ? master.getProxy() : master, argument };
}

/** What `Slave` and `Notifier` share: they work for a master, and report to it. */
export abstract class Servant<Argument> extends Aglet {
  /** What the master gave to `create`. */
  protected ARGUMENT!: Argument;
  private masterProxy!: AgletProxy;

  getMaster(): AgletID {
    return this.masterProxy.getAgletID();
  }

  getOrigin(): string {
    return this.getAgletInfo().getOrigin();
  }

  protected takeOrders({ master, argument }: Orders<Argument>): void {
    this.masterProxy = master;
    this.ARGUMENT = argument;
  }

  /** Gives why the master could not be told, or undefined. */
  protected tellMaster(message: Message): Promise<unknown> {
    return this.masterProxy.sendOnewayMessage(message).catch((error) => error);
  }
}
