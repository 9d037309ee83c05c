/** Divides the connections equally among the groups that have hosts. A host of no group has only the overall limit. */
export class Shares {
  readonly #groupOf = new Map<string, number>();
  readonly #hosts = new Map<number, number>();
  readonly #active = new Map<number, number>();

  assign(origin: string, group: number | undefined): void {
    add(this.#hosts, this.#groupOf.get(origin), -1);
    add(this.#hosts, group, 1);
    if (group === undefined) this.#groupOf.delete(origin);
    else this.#groupOf.set(origin, group);
  }

  isWithinShare(origin: string, connections: number): boolean {
    const group = this.#groupOf.get(origin);
    return group === undefined || (this.#active.get(group) ?? 0) < this.#shareOf(connections);
  }

  /** The free connections that no group may borrow. Each can have half its share at once, however long others' hang. */
  reserve(connections: number): number {
    const assured = Math.ceil(this.#shareOf(connections) / 2);
    let reserve = 0;
    for (const group of this.#hosts.keys()) reserve += Math.max(assured - (this.#active.get(group) ?? 0), 0);
    return reserve;
  }

  /** Returns how to give the connection back, to the group that it was taken from. */
  take(origin: string): () => void {
    const group = this.#groupOf.get(origin);
    add(this.#active, group, 1);
    return () => add(this.#active, group, -1);
  }

  #shareOf(connections: number): number {
    return Math.max(Math.floor(connections / this.#hosts.size), 1);
  }
}

function add(counts: Map<number, number>, group: number | undefined, change: number): void {
  if (group === undefined) return;
  const count = (counts.get(group) ?? 0) + change;
  if (count > 0) counts.set(group, count);
  else counts.delete(group);
}
