import type { Aglet } from '../aglet.ts';
import type { AgletProxy } from '../aglet-proxy.ts';
import { IllegalArgumentException } from '../exceptions.ts';
import { Message } from '../message.ts';
import { MessageManager } from '../message-manager.ts';
import { Printable } from '../printable.ts';
import { askOne, isKqml, type Kqml, kqmlMessage, kqmlText, PERFORMATIVES, type Performative, sorry } from './kqml.ts';

/** It returns its answer, if it has one. Give the parameter the type of content that you expect. */
export type KqmlHandler = (heard: Kqml<never>) => Kqml | void | Promise<Kqml | undefined> | Promise<void>;

/** By performative, and then by ontology. */
export type KqmlHandlers = { [Name in Performative]?: Record<string, KqmlHandler> };

const QUESTIONS: Performative[] = ['ask-one', 'recommend-one', 'subscribe'];

/**
 * Speaks KQML for an aglet of any class, and logs what it says and hears. Keep it in a `#private` field.
 *
 * @example
 * readonly #kqml = new KqmlSpeaker(this);
 * handleMessage(message: Message) {
 *   return this.#kqml.answer(message, { 'ask-one': { prices: ({ content }: Kqml<string>) => tell(PRICES[content]) } });
 * }
 */
export class KqmlSpeaker extends Printable {
  readonly #aglet: Aglet;
  readonly #isPrivate: boolean;
  #labels = 0;

  /** With `isPrivate`, the log shows who said what kind of thing to whom, and no content. */
  constructor(aglet: Aglet, { isPrivate = false } = {}) {
    super();
    this.#aglet = aglet;
    this.#isPrivate = isPrivate;
  }

  /** Have any performative wake the aglet when it is inactive. Call it once, in `onCreation`. */
  wakeOnMessages(priority: number = MessageManager.NORM_PRIORITY): void {
    const manager = this.#aglet.getMessageManager();
    for (const kind of PERFORMATIVES) manager.setPriority(kind, priority | MessageManager.ACTIVATE_AGLET);
  }

  /** Resolves when the receiver has handled it, with its answer if it gave one. Rejects as `sendMessage` does. */
  async send<Content = unknown>(receiver: AgletProxy, message: Kqml): Promise<Kqml<Content> | undefined> {
    const answer = await receiver.sendMessage(kqmlMessage(this.#say(message, receiver)));
    return answer === null ? undefined : (this.#hear(answer) as Kqml<Content>);
  }

  /** Resolves once it is in the receiver's mailbox. Use it where two agents could otherwise wait for each other. */
  sendOneway(receiver: AgletProxy, message: Kqml): Promise<void> {
    return receiver.sendOnewayMessage(kqmlMessage(this.#say(message, receiver)));
  }

  /** `ask-one`. Resolves to the content of the `tell` that answers it, or to undefined if the receiver is sorry. */
  async ask<Answer>(receiver: AgletProxy, ontology: string, content?: unknown): Promise<Answer | undefined> {
    const answer = await this.send<Answer>(receiver, askOne(ontology, content));
    return answer?.performative === 'tell' ? answer.content : undefined;
  }

  /** For `handleMessage`. False if the message is no performative. One that has no handler gets a `sorry`. */
  async answer(message: Message, handlers: KqmlHandlers): Promise<boolean> {
    const performative = PERFORMATIVES.find((kind) => message.sameKind(kind));
    if (!performative) return false;
    const heard = this.#hear({ ...message.getArg<object>(), performative });
    const { ontology = '', sender, replyWith } = heard;
    const table = handlers[performative] ?? {};
    const handler = Object.hasOwn(table, ontology) ? table[ontology] : undefined;
    const given = await handler?.(heard as Kqml<never>);
    const isOwed = !handler || QUESTIONS.includes(performative);
    const answer = given ?? (isOwed ? sorry(`I have no answer to ${performative} on this ontology.`) : undefined);
    if (answer && message.getMessageType() !== Message.ONEWAY) {
      message.sendReply(
        this.#say({ ...answer, ontology: answer.ontology ?? heard.ontology, inReplyTo: replyWith }, sender),
      );
    }
    return true;
  }

  override toJSON(): object {
    return { aglet: this.#aglet.getProxy(), isPrivate: this.#isPrivate };
  }

  #say(message: Kqml, receiver: AgletProxy | undefined): Kqml {
    const { performative, content, language = content === undefined ? undefined : 'JavaScript' } = message;
    const replyWith = message.replyWith ?? (QUESTIONS.includes(performative) ? this.#newLabel() : undefined);
    return this.#log('said', { ...message, sender: this.#aglet.getProxy(), receiver, replyWith, language });
  }

  #hear(message: unknown): Kqml {
    if (isKqml(message)) return this.#log('heard', message);
    throw new IllegalArgumentException(
      'This is no KQML message. Its sender and receiver must be proxies, and its other parameters but the content strings.',
    );
  }

  #log(verb: string, message: Kqml): Kqml {
    console.debug(`${verb} ${kqmlText(message, { isPrivate: this.#isPrivate })}`);
    return message;
  }

  /** The count begins again after a move or a sleep, so the time is part of it. */
  #newLabel(): string {
    return `${Date.now().toString(36)}.${++this.#labels}`;
  }
}
