/** An error whose message is fit for a visitor: it says nothing of the host's files. */
export class SiteError extends Error {}

export class TooLarge extends SiteError {}

/** Says nothing about the page that was asked for: the whole site cannot be fetched now. */
export class SiteUnavailable extends SiteError {}

/** What a visitor may be told of any error. The messages of system errors hold paths, so only their code is given. */
export function reasonOf(error: unknown): string {
  if (error instanceof SiteError) return error.message;
  const { code, name } = error as NodeJS.ErrnoException;
  return code === 'EACCES' ? 'the host has no permission to read it' : `the host could not read it (${code ?? name})`;
}

export function tooLarge(limit: number): SiteError {
  return new TooLarge(`it is larger than ${Math.floor(limit / 1e6)} MB`);
}

export function unreadableRobots(site: string, cause: unknown): SiteError {
  return new SiteError(`Cannot tell what the robots.txt of ${site} allows: ${reasonOf(cause)}.`, { cause });
}
