import type { IncomingMessage, ServerResponse } from 'node:http';
import { formatOffer, type Offer, WELL_KNOWN_PATH } from '../../../atp/addresses/well-known.ts';
import type { TunnelGate } from '../../../atp/tunnel/tunnel-gate.ts';

type WebEntrance = (request: IncomingMessage, response: ServerResponse, next: () => void) => void;

export type OfferCommands = { offer(args: object): Promise<Offer> };

/** What other aglet servers need of a web server: the well-known document, and tunnels. The rest goes to `next`. */
export function webEntrance(tunnels: TunnelGate, offer: Offer): WebEntrance {
  const document = formatOffer(offer);
  return (request, response, next) => {
    const { method, url = '' } = request;
    if ((method === 'GET' || method === 'HEAD') && url.split('?')[0] === WELL_KNOWN_PATH) {
      response.writeHead(200, { 'content-type': 'application/json', 'cache-control': 'no-cache' }).end(document);
    } else tunnels.handle(request, response, next);
  };
}
