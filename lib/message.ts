import type { AgletProxy } from './aglet-proxy.ts';
import { Arguments } from './arguments.ts';
import { registerBuiltInClass } from './class-registry.ts';
import { IllegalArgumentException, IllegalStateException } from './exceptions.ts';
import { hiddenField } from './hidden-field.ts';
import type { Answer, Serialized } from './host-link.ts';
import { Printable } from './printable.ts';
import type { Handled, Handlers } from './protocol.ts';
import { serialize } from './serialization.ts';
import { toThrownRecord } from './thrown-values.ts';

/** Who sent a message, as the receiver's host has found. */
export interface Sender {
  /** Null if it was no aglet, but its owner's command or program. An owner can give an aglet any ID, so check `owner` too. */
  proxy: AgletProxy | null;
  /** Its owner's public key, proved by signature. Any host that the sender has been on can send in its name. */
  owner: string;
}

/** The receiving side of a message: its way back to the sender. */
export interface Delivery {
  type: number;
  timeStamp: number;
  findSender(): Sender | null;
  isDeferred: boolean;
  isAnswered: boolean;
  /** Its handler has returned without an answer, so the host has given one. */
  isOverdue?: boolean;
  send(answer: Answer): void;
}

const AS_REPLY = { describe: (path: string) => `reply${path}` };

const deliveries = hiddenField<Delivery>();

/**
 * A kind and an argument. The receiver always gets a copy.
 *
 * @example
 * await proxy.sendMessage(new Message('greet', { name: 'Ada' }));
 * // in the receiver's handleMessage:
 * if (message.sameKind('greet')) message.sendReply(`Hello, ${message.getArg<string>('name')}`);
 */
export class Message extends Printable {
  static readonly SYNCHRONOUS = 0;
  static readonly FUTURE = 1;
  static readonly ONEWAY = 2;

  /** The kinds that Aglets 2.0.2 reserves. Here they are only names: control an aglet with its proxy's methods. */
  static readonly CLONE = '_clone';
  static readonly DISPATCH = '_dispatch';
  static readonly DISPOSE = '_dispose';
  static readonly DEACTIVATE = '_deactivate';
  static readonly REVERT = '_revert';

  private readonly kind: string;
  private readonly arg: unknown;

  /** Without an argument, it starts with an empty table for `setArg`. */
  constructor(kind: string, arg: unknown = {}) {
    super();
    if (typeof kind !== 'string' || kind === '') {
      throw new IllegalArgumentException(`A message's kind is a string that is not empty, not "${String(kind)}".`);
    }
    this.kind = kind;
    this.arg = arg;
  }

  getKind(): string {
    return this.kind;
  }

  sameKind(other: string | Message): boolean {
    return this.kind === (typeof other === 'string' ? other : other.kind);
  }

  /** The whole argument, or one named value of it. The type is the caller's claim; nothing checks it. */
  getArg<Value = unknown>(name?: string): Value {
    if (name === undefined) return this.arg as Value;
    if (this.arg instanceof Arguments) return this.arg.getArg(name);
    return (isTable(this.arg) && Object.hasOwn(this.arg, name) ? this.arg[name] : null) as Value;
  }

  setArg(name: string, value: unknown): void {
    if (!isTable(this.arg)) {
      throw new IllegalStateException(
        `The message "${this.kind}" has a single argument, so it cannot have named ones.`,
      );
    }
    if (this.arg instanceof Arguments) this.arg.setArg(name, value);
    else this.arg[name] = value;
  }

  /** When the receiver's host queued it. */
  getTimeStamp(): number {
    return deliveryOf(this).timeStamp;
  }

  /** Null for an alarm or a notice from the host. Of a delegated message, it is the aglet that passed it on. */
  getSender(): Sender | null {
    return deliveryOf(this).findSender();
  }

  /** `SYNCHRONOUS`, `FUTURE` or `ONEWAY`. */
  getMessageType(): number {
    return deliveryOf(this).type;
  }

  /** Answer now, once. The handler goes on. */
  sendReply(value: unknown = null): void {
    answerMessage(this, { reply: serialize(value, AS_REPLY) });
  }

  /**
   * Run the handler for this message's kind, and reply with what it returns, unless it has answered or deferred.
   * Resolves to whether there is one, so `handleMessage` can return it. `TypedProxy` has an example.
   */
  answer<Protocol>(handlers: NoInfer<Handlers<Protocol>>): Handled<Protocol> {
    const handle = async (): Promise<boolean> => {
      // The sender chooses the kind, and must not reach `constructor` or `toString`.
      if (!Object.hasOwn(handlers, this.kind)) return false;
      const reply = await (handlers[this.kind as keyof Protocol] as (...args: unknown[]) => unknown)(this.arg, this);
      const { isAnswered, isDeferred, type } = deliveryOf(this);
      if (!isAnswered && !isDeferred && type !== Message.ONEWAY) this.sendReply(reply);
      return true;
    };
    return handle() as Handled<Protocol>;
  }

  /** Answer with a failure: the sender gets a `MessageException`. */
  sendException(exception: unknown): void {
    answerMessage(this, { exception: toThrownRecord(exception) });
  }

  /** Keep the reply open after the handler has returned true. Keep the message in a `#private` field meanwhile. */
  enableDeferedReply(deferred = true): void {
    deliveryOf(this).isDeferred = deferred;
  }

  equals(other: unknown): boolean {
    return other instanceof Message && this.sameKind(other) && serialize(this.arg) === serialize(other.arg);
  }
}
registerBuiltInClass(Message, 'Message');

/** Takes the place of the argument when a message is more than a kind and an argument: a subclass, or one with fields. */
class WholeMessage {
  readonly message: Message;

  constructor(message: Message) {
    this.message = message;
  }
}
registerBuiltInClass(WholeMessage, 'WholeMessage');

/** Wherever a message is wanted, a kind alone will do. */
export function toMessage(message: Message | string): Message {
  return message instanceof Message ? message : new Message(message);
}

export function serializeMessage(message: Message): { kind: string; arg: Serialized } {
  const kind = message.getKind();
  const isPlain = Object.getPrototypeOf(message) === Message.prototype && Reflect.ownKeys(message).length === 2;
  const describe = (path: string): string => {
    const part = isPlain ? `arg${path}` : path.replace(/^\.message\.?/, '');
    return part ? `In the message "${kind}", ${part}` : `The message "${kind}"`;
  };
  return { kind, arg: serialize(isPlain ? message.getArg() : new WholeMessage(message), { describe }) };
}

export function receivedMessage(kind: string, arg: unknown, delivery: Delivery): Message {
  const message = arg instanceof WholeMessage ? arg.message : new Message(kind, arg);
  // The host has admitted it by this kind, which the sender must not be able to swap for another.
  if (!(message instanceof Message) || message.getKind() !== kind) {
    throw new IllegalArgumentException(`The message "${kind}" holds one of another kind.`);
  }
  deliveries.set(message, delivery);
  return message;
}

export function answerMessage(message: Message, answer: Answer): void {
  const delivery = deliveryOf(message);
  if (delivery.isAnswered) throw new IllegalStateException(`The message "${message.getKind()}" is answered already.`);
  if (delivery.isOverdue && delivery.type !== Message.ONEWAY) {
    throw new IllegalStateException(
      `The reply to "${message.getKind()}" comes too late: its handler has returned. ` +
        'Await the work in an async handleMessage, or call enableDeferedReply() before it returns.',
    );
  }
  delivery.isAnswered = true;
  delivery.send(answer);
}

export function isAnswered(message: Message): boolean {
  return deliveryOf(message).isAnswered;
}

function deliveryOf(message: Message): Delivery {
  const delivery = deliveries.get(message);
  if (!delivery) {
    throw new IllegalStateException(`The message "${message.getKind()}" was not received here, so it has no sender.`);
  }
  return delivery;
}

function isTable(value: unknown): value is Record<string, unknown> {
  return Object.prototype.toString.call(value) === '[object Object]';
}
