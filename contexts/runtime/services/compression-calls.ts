import { z } from 'zod';
import { SecurityException } from '../../../lib/exceptions.ts';
import type { CompressionCalls } from '../../../lib/services/compressed.ts';
import type { CallTable, Scope } from '../core/host-calls/scope.ts';
import { compress, decompress } from '../domains/compression.ts';

function forPrograms<Args, Result>(work: (args: Args) => Result): (args: Args, scope: Scope) => Promise<Result> {
  return async (args, { callingAglet }) => {
    if (callingAglet) throw new SecurityException('An aglet compresses in its own realm.');
    return work(args);
  };
}

/** For a program that embeds the server. A realm does this work on its own thread, and in its owner's time. */
export const compressionCalls: CallTable<CompressionCalls> = {
  compress: { args: z.object({ value: z.string() }), handle: forPrograms(compress) },
  decompress: { args: z.object({ base64: z.string() }), handle: forPrograms(decompress) },
};
