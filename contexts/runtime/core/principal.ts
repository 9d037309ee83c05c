import type { Passport } from '../../../atp/identity/passport.ts';

/** On whose behalf something is asked. */
export interface Principal {
  owner: string;
  /** Present when an aglet asks, and not its owner's server. */
  passport?: Passport;
  /** This server's own operator, who may do anything here. */
  isOperator?: boolean;
}

export function principalOf(passport: Passport): Principal {
  return { owner: passport.owner, passport };
}
