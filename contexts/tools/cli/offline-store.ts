import type { Store } from '../../runtime/store/store.ts';
import { type CommonOptions, folderOf } from './options.ts';

/** Commit to a folder's store, whether or not a server is running on it. */
export async function withStore<Result>(options: CommonOptions, change: (store: Store) => Result): Promise<Result> {
  const folder = folderOf(options);
  folder.identity();
  const { Store } = await import('../../runtime/store/store.ts');
  const store = new Store(folder.file('aglets.db'));
  try {
    return await store.commit(() => change(store));
  } finally {
    store.close();
  }
}
