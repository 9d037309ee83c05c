import { AtpError } from '../../../../atp/error.ts';
import {
  AgletException,
  LimitExceededException,
  SecurityException,
  TransferInDoubtException,
} from '../../../../lib/exceptions.ts';

// What a port's server tells a sender to do. Only an error's name crosses the wire, so `isRefusal` goes by that.

/** For good: offering it again would change nothing. */
export class PostRefused extends SecurityException {
  override name = 'PostRefused';
}

/** Offer it again, for as long as it takes. */
export class PortFull extends LimitExceededException {
  override name = 'PortFull';
}

/** The name stands for a port on another server now. */
export class PortMoved extends AgletException {
  override name = 'PortMoved';
}

/** The sender has withdrawn this offer, and must make a new one. */
export class OfferWithdrawn extends AgletException {
  override name = 'OfferWithdrawn';
}

/** Whether the error, or what caused it, is of that kind. */
export function isRefusal(error: unknown, kind: 'PostRefused' | 'PortFull' | 'PortMoved' | 'OfferWithdrawn'): boolean {
  return error instanceof Error && (error.name === kind || isRefusal(error.cause, kind));
}

/** The port's server has not answered. */
export function isSilence(error: unknown): boolean {
  if (error instanceof AtpError || error instanceof TransferInDoubtException) return true;
  return error instanceof Error && isSilence(error.cause);
}
