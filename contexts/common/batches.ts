/** How many rows the main thread handles before it lets the server's other work run. */
export const ROW_BATCH = 1000;

/** Runs of items, in order, that weigh at most `limit` each. A heavier item comes alone. */
export function* batchesOf<Item>(
  items: readonly Item[],
  limit: number = ROW_BATCH,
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

/** Goes through a table in order of id, giving way to other work after each batch. */
export async function* scan<Row extends { id: number }>(rowsAfter: (id: number) => Row[]): AsyncGenerator<Row[]> {
  for (let rows = rowsAfter(0); rows.length > 0; rows = rowsAfter(rows.at(-1)?.id ?? Number.MAX_SAFE_INTEGER)) {
    yield rows;
    await new Promise(setImmediate);
  }
}
