import { SecurityException } from '../../../lib/exceptions.ts';
import type { AtpRouter } from '../core/network/atp-router.ts';
import { bearerOf, noteOnRefusal } from './audit/notes.ts';
import type { Needs } from './needs.ts';
import { isConfined } from './policy/confinement.ts';
import { noteAnswer, noteRequest } from './policy/egress.ts';
import type { Keyring } from './policy/keyring.ts';
import { REACH_METHODS } from './policy/reach.ts';
import { checkNotKept } from './policy/withdrawal.ts';
import { portHandlers } from './ports/handlers.ts';
import { PORT_METHODS } from './ports/methods.ts';
import type { PortService } from './ports/port-service.ts';
import { checkNotInPort, checkNotPosted } from './ports/posted-aglets.ts';

/** What policy and ports answer to other servers, and the check that stands before every method. */
export function registerAtpMethods(
  router: AtpRouter,
  parts: Needs<'admission' | 'audit' | 'reach' | 'store' | 'limits' | 'places'> & { keyring: Keyring },
  portService: PortService,
): void {
  const { keyring, admission, audit, reach } = parts;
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
}

/** All that can be asked of a posted aglet. `activate` takes it back, as long as it is in the outbox. */
const WHILE_POSTED = ['describe', 'dispose', 'activate'];

/** What audit, policy and ports add to the core's work. `CoreHooks` says when each hook runs. */
export function listenToCore(
  parts: Needs<'store' | 'places' | 'hooks' | 'quotas' | 'audit'>,
  { inbox, ports }: PortService,
): void {
  const { hooks, store, audit } = parts;

  // Audit
  hooks.on('arrived', ({ passport, sender }, exchange) => {
    const detail = `sent by ${sender.owner === passport.owner ? 'its owner' : sender.owner}, code ${passport.bundle}`;
    audit.write({ event: 'arrived', ...bearerOf(passport), ...exchange, detail });
  });
  hooks.on('arrivalRefused', (sender, error) => audit.write(noteOnRefusal('DISPATCH', sender, error)));
  hooks.on('upgraded', (passport, old) =>
    audit.write({ event: 'upgraded', ...bearerOf(passport), detail: `code ${passport.bundle}, was ${old.bundle}` }),
  );
  hooks.on('leaving', (passport, exchange) => audit.write({ event: 'left', ...bearerOf(passport), ...exchange }));
  hooks.on('stayed', (passport, exchange) => audit.tally({ event: 'stayed', ...bearerOf(passport), ...exchange }));

  // Policy
  hooks.on('arrived', ({ passport, sender }) => {
    if (isConfined(passport) && sender.owner !== passport.owner) store.aglets.setActivity(passport.id, 'quarantined');
  });
  hooks.on('checkRetract', ({ id, passport }, by) => by.isOperator || checkNotKept(store, passport.owner, id));
  hooks.on('sendingRequest', (caller, exchange) => noteRequest(parts, caller, exchange));
  hooks.on('answering', (passport, { place, detail, bytes }) =>
    noteAnswer(parts, { place, detail, bytes, ...bearerOf(passport) }),
  );

  // Ports
  hooks.on('checkArrival', ({ passport, sender, port }) => {
    if (port) inbox.checkAglet(passport, port.name, port.size, sender.owner);
  });
  hooks.on('arrived', ({ passport, port }) => port && inbox.keepAglet(passport, port.name, port.size));
  hooks.on('arrivalCommitted', ({ port }) => port && ports.announce(port.name));
  hooks.on('checkRequest', (resident, op) => WHILE_POSTED.includes(op) || checkNotPosted(resident, parts));
  hooks.on('checkActivation', (resident) => checkNotInPort(resident, parts));
}
