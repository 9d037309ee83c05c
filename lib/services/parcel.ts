import { Printable } from '../printable.ts';

/** Bytes that a host service made and keeps for the aglet. Post it before the turn ends; it cannot travel. */
export class Parcel extends Printable {
  /** @internal */
  readonly handle: number;
  /** In bytes. */
  readonly size: number;

  /** @internal */
  constructor(handle: number, size: number) {
    super();
    this.handle = handle;
    this.size = size;
  }

  override toJSON(): object {
    return { size: this.size };
  }
}
