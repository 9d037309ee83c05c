import { Message } from '../../../lib/message.ts';

const FORM = /^(?:@(\S+)\s+)?([^\s@]\S*)\s*(.*)$/s;

export const TYPING_HELP = 'Type KIND [JSON] to send the aglet a message, or @NAME KIND [JSON] for another aglet.';

/** Reads `[@NAME] KIND [JSON]`. */
export function parseTypedMessage(line: string): { receiver?: string; message: Message } {
  const [, receiver, kind, json] = FORM.exec(line) ?? [];
  if (kind === undefined) throw new Error(TYPING_HELP);
  try {
    return { receiver, message: json ? new Message(kind, JSON.parse(json)) : new Message(kind) };
  } catch {
    throw new Error(`What follows "${kind}" is not JSON. Write it as in: ${kind} "hello", or ${kind} {"name": "Ada"}`);
  }
}
