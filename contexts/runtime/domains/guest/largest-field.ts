/** Which field takes the most room, roughly. Serializing each would take too long, for a state that is too large. */
export function largestField(aglet: object): string | undefined {
  const sizes = Object.entries(aglet).map(([name, value]) => ({ name, size: sizeOf(value, aglet) }));
  return sizes.sort((one, other) => other.size - one.size)[0]?.name;
}

function sizeOf(root: unknown, aglet: object): number {
  const found = new Set([root]);
  let size = 0;
  for (const value of found) {
    if (typeof value === 'string') size += value.length;
    else if (ArrayBuffer.isView(value) || value instanceof ArrayBuffer) size += value.byteLength;
    else if (typeof value === 'object' && value !== null && value !== aglet) {
      for (const item of value instanceof Map || value instanceof Set ? value : Object.values(value)) {
        found.add(item);
        size += 10;
      }
    }
  }
  return size;
}
