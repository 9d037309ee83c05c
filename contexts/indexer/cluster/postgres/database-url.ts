const EXAMPLE = 'postgres://user@host:5432/database';

/** The URL as messages show it. Throws, without repeating it, if it is not one of PostgreSQL. */
export function labelOf(url: string): string {
  // A URL that names a socket in its query may have a user but no host, which `pg` accepts and `URL` does not.
  const parsed = URL.parse(url) ?? URL.parse(url.replace('@/', '@localhost/'));
  if (!parsed || !/^postgres(ql)?:\/\//i.test(url)) {
    throw new Error(`The database must be a URL such as ${EXAMPLE}, with / ? # @ in a password percent-encoded.`);
  }
  // Such an @ ends a password that was cut short, whose parts would be taken for the port and the database.
  if (parsed.pathname.includes('@') || parsed.hash || (!parsed.pathname && parsed.search.includes('@'))) {
    throw new Error('The database URL has / ? or # in its password. Write them as %2F, %3F and %23.');
  }
  // The query is left out, since it may hold a password too.
  return `${parsed.protocol}//${parsed.username && `${parsed.username}@`}${parsed.host}${parsed.pathname}`;
}
