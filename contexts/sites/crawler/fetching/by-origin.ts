/** For each origin, a value from each of several parties. */
export class ByOrigin<Value> extends Map<string, Map<string, Value>> {
  put(origin: string, by: string, value: Value | undefined): void {
    const values = this.get(origin) ?? new Map<string, Value>();
    if (value === undefined) values.delete(by);
    else values.set(by, value);
    if (values.size > 0) this.set(origin, values);
    else this.delete(origin);
  }

  of(origin: string): Value[] {
    return [...(this.get(origin)?.values() ?? [])];
  }
}
