import type { Settings } from './settings.ts';

/** The settings as they may be shown. */
export function withoutPasswords(settings: Settings): Settings {
  const { database, search } = settings;
  return { ...settings, ...(database && { database: masked(database) }), ...(search && { search: masked(search) }) };
}

/** It goes by the text, since a URL that is malformed holds a password all the same. */
function masked(url: string): string {
  return url.replace(/(password=)[^&]*/gi, '$1***').replace(/^((?:\w+:\/\/)?[^:/]*:)(?!\/\/).*@/s, '$1***@');
}
