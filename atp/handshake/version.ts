import { AtpError } from '../error.ts';

/** The first byte of an introduction. A server speaks only its own version. */
export const VERSION = 2;

/** All that a server of version 1 says to a later one. It does not know which of the two is behind. */
const REFUSAL_BY_VERSION_1 = 'it is not of version 1,';

/** Both operators read the reason, and a dialler shows only its first 200 characters. */
export function checkVersion([offered = VERSION]: Buffer): void {
  if (offered === VERSION) return;
  const older = offered < VERSION ? 'that dialled' : 'that was dialled';
  throw new AtpError(
    'version',
    `Upgrade Aglets on the server ${older}: it speaks version ${Math.min(offered, VERSION)} of ATP's handshake, ` +
      `and the other only version ${Math.max(offered, VERSION)}. Posts wait until then.`,
  );
}

export function checkRefusalForAge(reason: string, server: string): void {
  if (!reason.includes(REFUSAL_BY_VERSION_1)) return;
  throw new AtpError(
    'version',
    `${server} runs an older release of Aglets, which cannot encrypt. Ask its operator to upgrade it. Posts wait until then.`,
  );
}
