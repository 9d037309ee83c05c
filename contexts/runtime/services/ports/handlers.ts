import type { Passport } from '../../../../atp/identity/passport.ts';
import type { Link } from '../../../../atp/transport.ts';
import { SecurityException } from '../../../../lib/exceptions.ts';
import type { MethodHandlers } from '../../core/network/atp-router.ts';
import { storeNameOf } from '../../core/network/peers.ts';
import { ShownPassports } from '../../core/network/shown-passports.ts';
import type { Needs } from '../needs.ts';
import { NotAdmitted } from '../not-admitted.ts';
import { streamOf } from './inbox.ts';
import type { PORT_METHODS, PortRequest } from './methods.ts';
import { keepRegistration } from './name-resolver.ts';
import type { PortService } from './port-service.ts';
import { PostRefused } from './refusals.ts';

/** Trust may yet be given, but a passport will never be better than it is. */
export function admitSender({ admission }: Needs<'admission'>, link: Link, text: string, port: string): Passport {
  try {
    const passport = admission.admitAglet(link.peer, text);
    admission.checkMayPost(passport, port);
    link.welcome?.();
    return passport;
  } catch (error) {
    const isFinal = error instanceof SecurityException && !(error instanceof NotAdmitted);
    throw isFinal ? new PostRefused(error.message) : error;
  }
}

/** Answers the ATP methods of ports. */
export function portHandlers(
  parts: Needs<'store' | 'limits' | 'places' | 'admission'>,
  portService: PortService,
): MethodHandlers<typeof PORT_METHODS> {
  const { admission, store } = parts;
  const { inbox, responder, collector, namePublisher } = portService;
  const shownPassports = new ShownPassports();

  function isAdmitted({ peer }: Link, passport: string | undefined): boolean {
    try {
      return passport !== undefined && admission.admitAglet(peer, passport) !== undefined;
    } catch {
      return false;
    }
  }

  async function accept(link: Link, post: PortRequest<'POST'>, body: Uint8Array): Promise<void> {
    const { address, port, seq, attempt = 0, formerStore, type } = post;
    const passport = admitSender(parts, link, shownPassports.read(link, post), port);
    shownPassports.note(link, post);
    const stream = streamOf(storeNameOf(link.peer, formerStore), { owner: passport.owner, address, port });
    await inbox.accept(passport, { stream, seq, attempt }, { port, type, body });
  }

  return {
    async POST({ followers = [], ...first }, { link, payload }) {
      await accept(link, first, payload);
      let stored = 0;
      try {
        for (const { body, ...post } of followers) {
          await accept(link, { ...post, address: first.address, port: first.port }, Buffer.from(body, 'base64'));
          stored++;
        }
      } catch {
        // No later one may pass it. Its sender offers it next, and hears the reason then.
      }
      return { followers: stored || undefined };
    },
    async WITHDRAW({ seq, attempt = 0, formerStore, passport, ...queue }, { link }) {
      const stream = streamOf(storeNameOf(link.peer, formerStore), queue);
      return { isStored: await inbox.withdraw({ stream, seq, attempt }, isAdmitted(link, passport)) };
    },
    COLLECT: (fields, { link }) => responder.serve(fields, link),
    async DELIVER(fields, { link, payload }) {
      await collector.receive(fields, payload, link);
      return {};
    },
    async AWAIT(fields, { link }) {
      await responder.wait(fields, link);
      return {};
    },
    async MOVE({ port }, { link }) {
      const access = await responder.giveUp(port, link);
      await namePublisher.drop(port);
      return access;
    },
    async ANNOUNCE(fields, { link }) {
      await portService.heed(admission.admitCaller(link.peer, undefined).owner, fields);
      return {};
    },
    async REGISTER(fields, { link }) {
      await keepRegistration(parts, { ...fields, owner: admission.admitCaller(link.peer, undefined).owner });
      return {};
    },
    async LOOKUP({ name, passport }, { link }) {
      // Either will do: the server may be known here and its visitor's owner not, or the other way round.
      try {
        admission.admitCaller(link.peer, undefined);
      } catch (error) {
        if (passport === undefined) throw error;
        admitSender(parts, link, passport, name);
      }
      return { found: store.names.get(name) };
    },
  };
}
