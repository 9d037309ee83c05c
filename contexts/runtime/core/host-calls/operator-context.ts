import { inspect, types } from 'node:util';
import { AgletContext, announce } from '../../../../lib/aglet-context.ts';
import { shareProxiesOnServer } from '../../../../lib/aglet-proxy.ts';
import { messageOf } from '../../../../lib/error-record.ts';
import { IllegalStateException } from '../../../../lib/exceptions.ts';
import type { HostLink } from '../../../../lib/host-link.ts';
import { findKeysOfViewsBy, recogniseProxiesBy } from '../../../../lib/values/writer.ts';
import type { RuntimeEvent } from '../events.ts';
import type { Needs } from '../needs.ts';
import type { HostApi } from './host-api.ts';
import type { Scope } from './scope.ts';

recogniseProxiesBy(types.isProxy);
// Node can show a typed array's other properties without listing its elements.
const outlineOf = (view: object): string =>
  inspect(view, { showHidden: true, maxArrayLength: 0, depth: 0, customInspect: false });
findKeysOfViewsBy((view) => (outlineOf(view) === outlineOf((view as Uint8Array).subarray()) ? [] : undefined));

/** Gives a program that embeds the server the same calls that an aglet has, with no realm in between. */
export function operatorContext(
  { events, places, isStopping }: Needs<'events' | 'places' | 'isStopping'>,
  api: HostApi,
  place: Pick<Scope, 'context' | 'caller'>,
): { context: AgletContext; link: HostLink } {
  function tell(event: RuntimeEvent): void {
    if (event.context !== place.context) return;
    announce(context, link, event).catch((error) => {
      // The complaint is a message too, and a listener that fails on those would never hear the end of it.
      if (event.type !== 'showMessage') events.log(`A context listener failed: ${messageOf(error)}`, 'warn');
    });
  }

  function running(): HostApi {
    if (isStopping()) throw new IllegalStateException('The server has been stopped.');
    return api;
  }

  let stopListening: (() => void) | undefined;
  const scope: Scope = {
    ...place,
    listen(listening) {
      stopListening?.();
      if (listening) stopListening = events.listen(tell);
    },
  };
  const link: HostLink = {
    call: async (method, args) => (await running().call(method, args, scope)) as never,
    ask: (method, args) => running().ask(method, args, scope) as never,
  };
  shareProxiesOnServer(link, api);
  const context = new AgletContext(link, places.urlOf(place.context));
  return { context, link };
}
