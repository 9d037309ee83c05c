/** The database is down or too slow. The call may be made again; a write that ends so may or may not have been kept. */
export class StoreUnavailableError extends Error {
  override readonly name = 'StoreUnavailableError';
}
