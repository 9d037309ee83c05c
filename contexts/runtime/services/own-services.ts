import { z } from 'zod';
import type { Passport } from '../../../atp/identity/passport.ts';
import { IllegalArgumentException, SecurityException } from '../../../lib/exceptions.ts';
import { deserialize, serialize } from '../../../lib/serialization.ts';
import type { NamedServiceCalls } from '../../../lib/services/linked-service.ts';
import type { CallTable } from '../core/host-calls/scope.ts';
import { name } from '../core/schemas.ts';

/** Services that a server offers by name to its own aglets, and to no visitor. */
export class OwnServices {
  readonly #owner: string;
  readonly #services = new Map<string, { methods: object; bundles?: readonly string[] }>();

  constructor(owner: string) {
    this.#owner = owner;
  }

  /** `methods` holds async functions as its own properties. With `bundles`, only aglets of that code may call them. */
  offer(service: string, methods: object, bundles?: readonly string[]): void {
    this.#services.set(service, { methods, bundles });
  }

  readonly calls: CallTable<NamedServiceCalls> = {
    service: {
      args: z.object({ service: name, method: name, args: z.string() }),
      handle: async ({ service, method, args }, { caller }) => {
        const methods = this.#methodsFor(service, caller.passport);
        const work: unknown = Object.hasOwn(methods, method) && Reflect.get(methods, method);
        if (typeof work !== 'function')
          throw new IllegalArgumentException(`The service "${service}" has no method "${method}".`);
        return serialize(await work.apply(methods, deserialize(args)));
      },
    },
  };

  /** Any other host that the aglet has been on may have rewritten its state. */
  #methodsFor(service: string, passport: Passport | undefined): object {
    const offer = this.#services.get(service);
    const isOwn = passport?.owner === this.#owner && passport.hosts.every((host) => host === this.#owner);
    if (offer && isOwn && (offer.bundles?.includes(passport.bundle) ?? true)) return offer.methods;
    throw new SecurityException(
      `This host does not offer the service "${service}" to this aglet. An indexer offers services to its built-in aglets only.`,
    );
  }
}
