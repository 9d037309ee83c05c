import { isPublicKey } from '../../../../atp/identity/identity.ts';
import { clipped } from '../../../common/clipped.ts';
import { parseCapacity } from '../../../common/units.ts';
import { MAX_ALLOWED, type PortChanges } from '../../../runtime/services/ports/methods.ts';
import type { Allowed, PortAccess } from '../../../runtime/store/tables/port-table.ts';
import { inField, parseCount } from './in-field.ts';

/** A port's settings, as they are typed. */
export type PortForm = Record<'senders' | 'collectors' | 'maxCount' | 'maxSize', string> & { takesAglets: boolean };

export function portFormOf({ senders, collectors, takesAglets, maxCount, maxSize }: PortAccess): PortForm {
  return {
    senders: [senders].flat().join(' '),
    collectors: [collectors].flat().join(' '),
    takesAglets,
    maxCount: String(maxCount ?? ''),
    maxSize: String(maxSize ?? ''),
  };
}

export function readPortForm(edits: Partial<PortForm>): PortChanges {
  const read = <Value>(label: string, text: string | undefined, parse: (text: string) => Value): Value | undefined =>
    text === undefined ? undefined : inField(label, () => parse(text.trim()));
  return {
    senders: read('Who may post', edits.senders, parseAllowed),
    collectors: read('Who may collect', edits.collectors, parseAllowed),
    takesAglets: edits.takesAglets,
    maxCount: read('Most entries', edits.maxCount, (text) => (text ? parseCount(text) : null)),
    maxSize: read('Most bytes', edits.maxSize, (text) => (text ? parseCapacity(text) : null)),
  };
}

function parseAllowed(text: string): Allowed {
  const words = text.split(/[\s,;]+/).filter(Boolean);
  const stray = words.find((word) => !isPublicKey(word) && word.toLowerCase() !== 'anyone');
  if (stray !== undefined) {
    throw new Error(
      `“${clipped(stray, 60)}” is not a server's id. Give the 44 characters that “aglets id” prints there, or “anyone”.`,
    );
  }
  if (words.length > MAX_ALLOWED) throw new Error(`Give at most ${MAX_ALLOWED} ids, or “anyone”.`);
  return words.every(isPublicKey) ? words : 'anyone';
}
