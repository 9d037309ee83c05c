import { registerBuiltInClass } from './class-registry.ts';
import { IllegalArgumentException } from './exceptions.ts';
import { Printable } from './printable.ts';

const AGLET_ACTIONS = ['dispatch', 'dispose', 'deactivate', 'activate', 'clone', 'retract'] as const;
export type AgletAction = (typeof AGLET_ACTIONS)[number];

/** `*` stands for every owner, action or kind. */
export interface ProtectionRecord {
  covers: 'actions' | 'messages';
  owner: string;
  names: string[];
}

/** A grant to another owner. An aglet's own owner, and the operator of its host, never need one. */
export abstract class Protection extends Printable {
  /** @internal */
  readonly record: ProtectionRecord;

  protected constructor(covers: ProtectionRecord['covers'], owner: string, names: string | string[]) {
    super();
    const list = typeof names === 'string' ? names.split(',').map((name) => name.trim()) : [...names];
    this.record = { covers, owner, names: list.filter(Boolean) };
  }

  override toJSON(): object {
    const { owner, covers, names } = this.record;
    return { owner, [covers]: names };
  }
}

/**
 * Lets another owner's aglets and servers control this aglet.
 * The actions are `dispatch`, `dispose`, `deactivate`, `activate`, `clone` and `retract`; `*` is all of them.
 *
 * @example new AgletProtection(teacherKey, 'retract,dispose')
 */
export class AgletProtection extends Protection {
  constructor(owner: string, actions: string | string[]) {
    super('actions', owner, actions);
    const unknown = this.record.names.find((name) => name !== '*' && !AGLET_ACTIONS.includes(name as AgletAction));
    if (unknown) throw new IllegalArgumentException(`"${unknown}" is not one of ${AGLET_ACTIONS.join(', ')}.`);
  }
}

/** Lets another owner send these kinds. Without any such grant all may send; with one, only those named. */
export class MessageProtection extends Protection {
  constructor(owner: string, kinds: string | string[]) {
    super('messages', owner, kinds);
  }
}

/** An aglet's list of grants to other owners. */
export class Protections extends Printable {
  private readonly grants: Protection[];

  constructor(grants: Protection[] = []) {
    super();
    this.grants = [...grants];
  }

  add(protection: Protection): void {
    this.grants.push(protection);
  }

  elements(): Protection[] {
    return [...this.grants];
  }
}

export function protectionFrom({ covers, owner, names }: ProtectionRecord): Protection {
  return covers === 'actions' ? new AgletProtection(owner, names) : new MessageProtection(owner, names);
}

registerBuiltInClass(AgletProtection, 'AgletProtection');
registerBuiltInClass(MessageProtection, 'MessageProtection');
registerBuiltInClass(Protections, 'Protections');
