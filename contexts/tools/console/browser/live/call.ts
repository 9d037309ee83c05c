import { framesOf } from '../../../../../lib/error-record.ts';
import type { Calls, Items } from '../../calls/all.ts';
import { MAX_CALL_BYTES, type Outcome } from '../../protocol.ts';
import { socket } from './connection.ts';

export type CallName = keyof Calls;
export type Args<Name extends CallName> = Parameters<Calls[Name]>[0];
export type Result<Name extends CallName> = Awaited<ReturnType<Calls[Name]>>;
export type Item<Name> = Name extends keyof Items ? Items[Name] : never;

interface CallOptions<Name> {
  onProgress?(text: string): void;
  onItems?(items: Item<Name>[]): void;
  signal?: AbortSignal;
}

export class Offline extends Error {}

const open = new Map<number, CallOptions<never>>();
let lastId = 0;

socket.on('progress', (id, text) => open.get(id)?.onProgress?.(text));
socket.on('items', (id, items, received) => {
  received();
  open.get(id)?.onItems?.(items as never[]);
});

/** Have the server carry out a call. Nothing is queued while it is away, since the user may not want it done later. */
export async function call<Name extends CallName>(
  name: Name,
  args: Args<Name>,
  options: CallOptions<Name> = {},
): Promise<Result<Name>> {
  if (!socket.connected) throw new Offline('The server cannot be reached, so nothing was done.');
  if (new Blob([JSON.stringify(args)]).size > MAX_CALL_BYTES - 1000) {
    throw new Error(
      `That is more than the console can send (${MAX_CALL_BYTES / 2 ** 20} MiB). Use the aglets command.`,
    );
  }
  const id = ++lastId;
  const cancel = (): void => void (open.delete(id) && socket.connected && socket.emit('cancel', id));
  open.set(id, options);
  options.signal?.addEventListener('abort', cancel);
  const outcome: Outcome | undefined = await socket.emitWithAck('call', id, name, args).catch(() => undefined);
  open.delete(id);
  options.signal?.removeEventListener('abort', cancel);
  if (!outcome) throw new Offline('The connection broke before the server answered. It may have done the work.');
  if ('isStopping' in outcome) throw new Offline('The server is stopping, so nothing was done.');
  if ('error' in outcome) throw new Error(outcome.error.message + framesOf(outcome.error));
  return outcome.result as Result<Name>;
}
