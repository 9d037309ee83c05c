/** For a person. */
export function moment(time: number): string {
  return new Date(time).toLocaleString(undefined, { dateStyle: 'medium', timeStyle: 'short' });
}

/** For `--json`, where every point in time is ISO 8601 text. A server keeps them as milliseconds. */
export function withIsoTime<Entry extends object>(entry: Entry, field: keyof Entry): object {
  const time = entry[field];
  return typeof time === 'number' ? { ...entry, [field]: new Date(time).toISOString() } : entry;
}
