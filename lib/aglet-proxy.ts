import { AgletID } from './aglet-id.ts';
import { AgletInfo } from './aglet-info.ts';
import { registerBuiltInClass } from './class-registry.ts';
import { IllegalArgumentException, IllegalStateException, InvalidAgletException } from './exceptions.ts';
import { FutureReply } from './future-reply.ts';
import {
  type AgletDescription,
  type AgletRef,
  type AgletRequest,
  bindLink,
  type HostLink,
  linkOf,
  type PortRef,
  type RequestResult,
} from './host-link.ts';
import { answerMessage, Message, serializeMessage, toMessage } from './message.ts';
import { deserialize } from './serialization.ts';
import type { Destination } from './ticket.ts';

/** Bits for `isState` and `getAgletProxies`. */
export const ACTIVE = 1;
export const INACTIVE = 2;

export function matchesMask(state: AgletDescription['state'], mask: number): boolean {
  return (mask & (state === 'active' ? ACTIVE : INACTIVE)) !== 0;
}

/** Bundling checks no types, so the argument in `sendMessage('add', 2)` would be dropped without a word. */
function strayArgument(): Error {
  return new IllegalArgumentException("An argument goes inside the message, as in new Message('add', 2).");
}

/** A handle on an aglet, which follows it from host to host. It can be kept in state and sent in messages. */
export class AgletProxy {
  private ref: AgletRef;

  /** @internal */
  constructor({ id, address, home, hop }: AgletRef, link?: HostLink) {
    this.ref = { id, address, home, hop };
    if (link) bindLink(this, link);
  }

  /**
   * Send a message and wait for the reply, by default for up to a minute. Rejects with `NotHandledException`,
   * `MessageException`, `InvalidAgletException`, `CallCycleException` or `LimitExceededException`.
   */
  sendMessage<Reply = unknown>(message: Message | string, options: { timeout?: number } = {}): Promise<Reply> {
    const isOptions = typeof options === 'object' && options && Object.keys(options).every((key) => key === 'timeout');
    return isOptions ? this.send(message, Message.SYNCHRONOUS, options.timeout) : Promise.reject(strayArgument());
  }

  /** Send a message and collect the reply later, within an hour. */
  sendFutureMessage<Reply = unknown>(message: Message | string, ...stray: []): FutureReply<Reply> {
    if (stray.length > 0) throw strayArgument();
    return new FutureReply(this.send<Reply>(message, Message.FUTURE));
  }

  sendAsyncMessage<Reply = unknown>(message: Message | string, ...stray: []): FutureReply<Reply> {
    return this.sendFutureMessage(message, ...stray);
  }

  /** Resolves once the message is in the receiver's mailbox. */
  async sendOnewayMessage(message: Message | string, ...stray: []): Promise<void> {
    if (stray.length > 0) throw strayArgument();
    await this.send(message, Message.ONEWAY);
  }

  /** Pass on a message that you received. This aglet's answer goes to the first sender. */
  delegateMessage(message: Message): void {
    answerMessage(message, { delegate: this.ref, ...serializeMessage(message) });
  }

  /** Resolves to this proxy once the aglet has moved. */
  async dispatch(destination: Destination): Promise<AgletProxy> {
    await this.request({ op: 'dispatch', destination: String(destination) });
    return this;
  }

  /** For `ObjectPort.postAglet`. @internal */
  async postTo(port: PortRef): Promise<void> {
    await this.request({ op: 'post', ...port });
  }

  /** Resolves to the copy, which lives beside the original. */
  async clone(): Promise<AgletProxy> {
    const { copy } = await this.request({ op: 'clone' });
    return new AgletProxy(copy as AgletRef, this.link());
  }

  /** Store the aglet for `duration` milliseconds; with 0, until it is activated. */
  async deactivate(duration = 0): Promise<void> {
    await this.request({ op: 'deactivate', duration });
  }

  /** Like `deactivate`, but it stays in memory and only `run` is called when it resumes. */
  async suspend(duration = 0): Promise<void> {
    await this.request({ op: 'suspend', duration });
  }

  async activate(): Promise<void> {
    await this.request({ op: 'activate' });
  }

  async dispose(): Promise<void> {
    await this.request({ op: 'dispose' });
  }

  getAgletID(): AgletID {
    return new AgletID(this.ref.id);
  }

  /** Where this proxy last found the aglet. */
  getAddress(): string {
    return this.ref.address;
  }

  async getAgletInfo(): Promise<AgletInfo> {
    return new AgletInfo(await this.describe());
  }

  async getAgletClassName(): Promise<string> {
    return (await this.describe()).className;
  }

  /** Whether the aglet is alive and can be reached. */
  isValid(): Promise<boolean> {
    return this.isState(ACTIVE | INACTIVE);
  }

  isActive(): Promise<boolean> {
    return this.isState(ACTIVE);
  }

  async isState(mask: number): Promise<boolean> {
    try {
      return matchesMask((await this.describe()).state, mask);
    } catch (error) {
      if (error instanceof InvalidAgletException) return false;
      throw error;
    }
  }

  /** Whether the aglet is anywhere but in the holder's own context. */
  isRemote(): boolean {
    return this.link().ask('listAglets', { id: this.ref.id }).length === 0;
  }

  equals(other: unknown): boolean {
    return other instanceof AgletProxy && other.ref.id === this.ref.id;
  }

  toString(): string {
    return `${this.ref.address}#${this.ref.id}`;
  }

  toJSON(): { id: string; address: string } {
    return { id: this.ref.id, address: this.ref.address };
  }

  private async send<Reply>(message: Message | string, type: number, timeout?: number): Promise<Reply> {
    const { reply } = await this.request({ op: 'message', ...serializeMessage(toMessage(message)), type, timeout });
    return (reply === undefined ? null : deserialize(reply, { link: this.link() })) as Reply;
  }

  private async describe(): Promise<AgletDescription> {
    return (await this.request({ op: 'describe' })).description as AgletDescription;
  }

  private async request(request: AgletRequest): Promise<RequestResult> {
    const result = await this.link().call('request', { target: this.ref, request });
    if (result.ref.hop >= this.ref.hop) this.ref = result.ref;
    return result;
  }

  private link(): HostLink {
    const link = linkOf(this);
    if (!link) throw new IllegalStateException('This proxy belongs to no context. Get one from getAgletProxy.');
    return link;
  }
}
registerBuiltInClass(AgletProxy, 'AgletProxy');
