import type { Store } from '../../store/store.ts';

const purging = new WeakSet<Store>();

/** Delete the entries of cleared storages, a little in each commit. */
export async function purgeCleared({ store, isStopping }: { store: Store; isStopping(): boolean }): Promise<void> {
  if (purging.has(store)) return;
  purging.add(store);
  try {
    while (!isStopping() && store.storage.hasCleared()) await store.commit(() => store.storage.purge());
  } finally {
    purging.delete(store);
  }
}
