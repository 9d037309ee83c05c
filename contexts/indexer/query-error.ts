/** The query cannot be answered as it stands. The message is for the person who typed it. */
export class QueryError extends Error {
  override readonly name = 'QueryError';
}
