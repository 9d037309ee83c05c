/** How many rows the main thread handles before it lets the server's other work run. */
export const ROW_BATCH = 1000;

export function* batchesOf<Item>(items: Item[], size: number = ROW_BATCH): Generator<Item[]> {
  for (let start = 0; start < items.length; start += size) yield items.slice(start, start + size);
}

/** Goes through a table in order of id, giving way to other work after each batch. */
export async function* scan<Row extends { id: number }>(rowsAfter: (id: number) => Row[]): AsyncGenerator<Row[]> {
  for (let rows = rowsAfter(0); rows.length > 0; rows = rowsAfter(rows.at(-1)?.id ?? Number.MAX_SAFE_INTEGER)) {
    yield rows;
    await new Promise(setImmediate);
  }
}
