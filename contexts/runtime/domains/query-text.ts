import type { Query } from './protocol.ts';

// A query as text is a line of JSON. An aglet's state follows it as it is: escaping megabytes in the sandbox, and
// parsing them on the server's thread, would take longer than storing what has changed.

export function textOfQuery(query: Query): string {
  if (query.name !== 'keepState') return JSON.stringify(query);
  const { state, ...args } = query.args as { state: string };
  return `${JSON.stringify({ ...query, args })}\n${state}`;
}

export function jsonLineOf(text: string): string {
  const end = text.indexOf('\n');
  return end < 0 ? text : text.slice(0, end);
}

/** Throws for other text. What it gives has yet to be checked. */
export function readQuery(text: string): unknown {
  const line = jsonLineOf(text);
  const query = JSON.parse(line);
  if (line.length < text.length) query.args.state = text.slice(line.length + 1);
  return query;
}
