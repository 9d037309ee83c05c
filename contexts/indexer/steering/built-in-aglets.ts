import fs from 'node:fs';
import { Passport } from '../../../atp/identity/passport.ts';
import type { AgletProxy } from '../../../lib/aglet-proxy.ts';
import { messageOf } from '../../../lib/error-record.ts';
import { InvalidAgletException } from '../../../lib/exceptions.ts';
import { Message } from '../../../lib/message.ts';
import { serialize } from '../../../lib/serialization.ts';
import { deferred } from '../../common/time/deferred.ts';
import { type Bundle, readBundle } from '../../runtime/bundler/bundle.ts';
import type { Runtime } from '../../runtime/runtime.ts';
import type { Store } from '../../runtime/store/store.ts';
import type { Notes } from '../../runtime/store/tables/notes.ts';
import { BUILT_IN_AGLETS, builtInBundleFile } from './built-in-bundles.ts';

/** The code of each member, by name. */
export type BuiltInBundles = Record<string, Bundle>;

export function readBuiltInBundles(): BuiltInBundles {
  return Object.fromEntries(
    BUILT_IN_AGLETS.map((name) => [name, readBundle(fs.readFileSync(builtInBundleFile(name), 'utf8'))]),
  );
}

/** The indexer's resident aglets: one of each name, made at first need, and anew when it is gone or outdated. */
export class BuiltInAglets {
  readonly #runtime: Runtime;
  readonly #store: Pick<Store, 'aglets' | 'commit'>;
  readonly #bundles: BuiltInBundles;
  /** By name: the aglet that was last made, and its code. */
  readonly #posts: Notes<{ id: string; bundle: string }>;
  readonly #started = deferred();
  readonly #hiring = new Map<string, Promise<string>>();

  constructor(runtime: Runtime, store: Pick<Store, 'notes' | 'aglets' | 'commit'>, bundles: BuiltInBundles) {
    this.#runtime = runtime;
    this.#store = store;
    this.#bundles = bundles;
    this.#posts = store.notes('staff');
    runtime.admission.reserve(this.#hashes);
  }

  /** Call it before the runtime runs. Outdated code is offered no service, so it must not be woken until it is replaced. */
  async benchOutdated(): Promise<void> {
    const { aglets } = this.#store;
    const outdated = this.#outdated().flatMap(([, { id }]) => [id, ...this.#offspringOf(id)]);
    const wakeful = outdated.filter((id) => ['active', 'inactive'].includes(aglets.get(id)?.activity ?? ''));
    if (wakeful.length === 0) return;
    await this.#store.commit(() => {
      for (const id of wakeful) aglets.setActivity(id, 'inactive');
    });
  }

  /** Call it once the runtime runs. */
  async start(): Promise<void> {
    for (const [name, { id }] of this.#outdated()) {
      const renewal = this.#bundles[name] ? this.#find(name) : this.#dismiss(id).then(() => this.#posts.delete(name));
      await renewal.catch((error) => this.#runtime.events.log(`Could not replace the ${name}: ${messageOf(error)}`));
    }
    this.#started.resolve();
  }

  onStarted(listener: () => void): void {
    void this.#started.promise.then(listener);
  }

  /** For `getService`, in the members and their offspring. */
  offer(service: string, methods: object): void {
    this.#runtime.services.offer(service, methods, this.#hashes);
  }

  async send<Reply = unknown>(name: string, kind: string, arg?: unknown, options?: { timeout?: number }) {
    await this.#started.promise;
    return this.#proxy(await this.#find(name)).sendMessage<Reply>(new Message(kind, arg), options);
  }

  get #hashes(): string[] {
    return Object.values(this.#bundles).map(({ hash }) => hash);
  }

  #outdated(): [name: string, post: { id: string }][] {
    return [...this.#posts.all()].filter(([name, { bundle }]) => bundle !== this.#bundles[name]?.hash);
  }

  /** The id of a member that can work. Callers who come together share one new aglet. */
  #find(name: string): Promise<string> {
    const hiring = this.#hiring.get(name) ?? this.#hire(name).finally(() => this.#hiring.delete(name));
    this.#hiring.set(name, hiring);
    return hiring;
  }

  async #hire(name: string): Promise<string> {
    const bundle = this.#bundles[name];
    if (!bundle) throw new Error(`This indexer has no built-in aglet "${name}".`);
    const post = this.#posts.get(name);
    const state = post?.bundle === bundle.hash && this.#runtime.residents.find(post.id)?.state;
    if (post && state === 'inactive') await this.#proxy(post.id).activate();
    if (post && (state === 'active' || state === 'inactive')) return post.id;

    if (post) await this.#dismiss(post.id);
    // Noted first, so that a crash cannot leave a member that nobody knows of.
    const id = this.#runtime.newAgletId();
    await this.#posts.set(name, { id, bundle: bundle.hash });
    await this.#runtime.factory.create({ source: { bundle }, id, className: null, context: '', init: serialize(null) });
    return id;
  }

  /** The member goes first, so that it makes no more offspring. */
  async #dismiss(member: string): Promise<void> {
    if (this.#runtime.residents.find(member)) await this.#dispose(member);
    await Promise.all(this.#offspringOf(member).map((id) => this.#dispose(id)));
  }

  #offspringOf(member: string): string[] {
    const { aglets } = this.#store;
    return aglets.present().flatMap(({ id, owner }) => {
      const row = owner === this.#runtime.operator.owner && aglets.get(id);
      return row && Passport.verify(row.passport).family === member ? id : [];
    });
  }

  async #dispose(id: string): Promise<void> {
    try {
      await this.#proxy(id).dispose();
    } catch (error) {
      if (!(error instanceof InvalidAgletException) || this.#runtime.residents.find(id)) throw error;
    }
  }

  #proxy(id: string): AgletProxy {
    const { context } = this.#runtime.operatorContext();
    return context.getAgletProxy(context.getHostingURL(), id);
  }
}
