import type { Passport } from '../../../atp/identity/passport.ts';
import { SecurityException } from '../../../lib/exceptions.ts';

/** Refused for want of trust in a key, before anything was done. */
export class NotAdmitted extends SecurityException {
  readonly key: string;
  /** Of the aglet that was turned away, if it was one. */
  readonly passport?: Passport;

  constructor(key: string, message: string, passport?: Passport) {
    super(message);
    this.key = key;
    this.passport = passport;
  }
}
