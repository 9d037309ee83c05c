import { AgletID } from './aglet-id.ts';
import { registerBuiltInClass } from './class-registry.ts';
import type { AgletFacts } from './host-link.ts';
import { Printable } from './printable.ts';

/** The version of the Aglets API that this framework follows. */
export const API_VERSION = { major: 1, minor: 2 } as const;

/** What is known about an aglet. All but its address and hop count is signed by its owner. */
export class AgletInfo extends Printable {
  private readonly facts: AgletFacts;

  /** @internal */
  constructor({ id, address, home, hop, className, bundle, owner, createdAt }: AgletFacts) {
    super();
    this.facts = { id, address, home, hop, className, bundle, owner, createdAt };
  }

  getAgletID(): AgletID {
    return new AgletID(this.facts.id);
  }

  getAgletClassName(): string {
    return this.facts.className;
  }

  /** Names the aglet's code by its hash, as `bundle:…`. */
  getCodeBase(): string {
    return `bundle:${this.facts.bundle}`;
  }

  /** The context where it was created or cloned. */
  getOrigin(): string {
    return this.facts.home;
  }

  /** The context where it was when this was read. */
  getAddress(): string {
    return this.facts.address;
  }

  /** How many times it has moved. */
  getHopCount(): number {
    return this.facts.hop;
  }

  /** Milliseconds since 1970. */
  getCreationTime(): number {
    return this.facts.createdAt;
  }

  /** Its owner's public key. */
  getAuthorityName(): string {
    return this.facts.owner;
  }

  getAPIMajorVersion(): number {
    return API_VERSION.major;
  }

  getAPIMinorVersion(): number {
    return API_VERSION.minor;
  }

  override toJSON(): object {
    const { id, className, home, address, hop, createdAt, owner } = this.facts;
    const codeBase = this.getCodeBase();
    return { id, className, origin: home, address, hopCount: hop, creationTime: createdAt, owner, codeBase };
  }
}
registerBuiltInClass(AgletInfo, 'AgletInfo');
