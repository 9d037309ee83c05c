/** Runs of items, in order, that weigh at most `limit` each. A heavier item comes alone. */
export function* batchesOf<Item>(
  items: readonly Item[],
  limit: number,
  weigh: (item: Item) => number = () => 1,
): Generator<Item[]> {
  let batch: Item[] = [];
  let weight = 0;
  for (const item of items) {
    if (batch.length > 0 && weight + weigh(item) > limit) {
      yield batch;
      batch = [];
      weight = 0;
    }
    batch.push(item);
    weight += weigh(item);
  }
  if (batch.length > 0) yield batch;
}
