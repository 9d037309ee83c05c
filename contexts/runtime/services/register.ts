import { SecurityException } from '../../../lib/exceptions.ts';
import type { HostApi } from '../core/host-calls/host-api.ts';
import type { AtpRouter } from '../core/network/atp-router.ts';
import type { Messaging } from '../core/operations/messaging.ts';
import { noteOnRefusal } from './audit/notes.ts';
import type { Classroom } from './classroom/classroom.ts';
import { compressionCalls } from './compression-calls.ts';
import type { Needs, SharedParts } from './needs.ts';
import type { OwnServices } from './own-services.ts';
import { REACH_METHODS } from './policy/reach.ts';
import { portHandlers } from './ports/handlers.ts';
import { PORT_METHODS } from './ports/methods.ts';
import type { Parcels } from './ports/parcels.ts';
import type { PortService } from './ports/port-service.ts';
import { postCalls } from './ports/post-calls.ts';
import type { Tracer } from './recovery/tracer.ts';
import type { ReverseLinks } from './reverse-links/reverse-links.ts';
import { storageCalls } from './storage/storage-calls.ts';

/** What a service can build its host calls from. */
export type HostCallParts = SharedParts & { parcels: Parcels; messaging: Messaging };

interface Services {
  portService: PortService;
  classroom: Classroom;
  tracer: Tracer;
  reverseLinks: ReverseLinks;
  services: OwnServices;
}

/** Give the core all that aglets can ask of the services. */
export function registerHostCalls(api: HostApi, parts: HostCallParts, { portService, services }: Services): void {
  for (const calls of [compressionCalls, services.calls, storageCalls(parts), postCalls({ ...parts, portService })])
    api.register({ calls });
}

/** Give the core all that other servers can ask of the services. */
export function registerAtpMethods(
  router: AtpRouter,
  parts: Needs<'keyring' | 'admission' | 'audit' | 'reach' | 'store' | 'limits' | 'places'>,
  services: Services,
): void {
  const { keyring, admission, audit, reach } = parts;
  const { portService, classroom, tracer, reverseLinks } = services;
  router.intercept(async (method, { peer }, next) => {
    try {
      keyring.checkPeer(peer);
      return await next();
    } catch (error) {
      if (error instanceof SecurityException) audit.tally(noteOnRefusal(method, peer, error));
      throw error;
    }
  });
  router.register(REACH_METHODS, {
    async VOUCH({ passport, address }, { link }) {
      const caller = admission.admitCaller(link.peer, passport);
      link.welcome?.();
      return { key: await reach.vouch(caller, link.peer.owner, address) };
    },
  });
  router.register(PORT_METHODS, portHandlers(parts, portService));
  for (const service of [classroom, classroom.logs, tracer, reverseLinks]) service.register(router);
}
