import {
  decodeNumber,
  encodeNumber,
  type Image,
  type ImportCaller,
  type WasmNumber,
} from '../../../lib/wasm/protocol.ts';
import type { MemoryBudget } from './budget.ts';
import { imageOf, ParsedImage } from './image.ts';
import { ESTIMATES, PAGE_BYTES } from './limits.ts';
import { Exported, INITIALIZE, type PreparedModule } from './prepare-module.ts';
import { type Global, type Memory, WebAssembly } from './web-assembly.ts';

export type CompiledModule = Omit<PreparedModule, 'bytes'> & { code: object };

const NO_MEMORY: Memory = { buffer: new ArrayBuffer(0), grow: () => 0 };
const NO_STACK: Global = { value: 0 };
const MAX_PAGES = 2 ** 16;

/** Unwinds the module. The realm has what the import threw. */
class ImportError extends Error {
  override name = 'ImportError';
}

/** One instance on V8's engine, and its account with its owner's budget. */
export class RunningModule {
  readonly #module: CompiledModule;
  readonly #budget: MemoryBudget;
  readonly #exports: Record<string, unknown>;
  readonly #memory: Memory;
  #heldBytes = 0;

  constructor(module: CompiledModule, image: string | null, budget: MemoryBudget, callImport: ImportCaller) {
    this.#module = module;
    this.#budget = budget;
    const saved = image === null ? undefined : new ParsedImage(image);
    this.#hold(Math.max(module.pages, saved?.pages ?? 0) * PAGE_BYTES);
    try {
      this.#exports = new WebAssembly.Instance(module.code, this.#importsOver(callImport)).exports;
      this.#memory = (this.#exports[Exported.MEMORY] as Memory | undefined) ?? NO_MEMORY;
      saved?.restore((pages) => {
        this.#memory.grow(pages - module.pages);
        return this.#memory.buffer;
      }, this.#globals);
    } catch (error) {
      budget.giveBack(this.#heldBytes);
      throw error;
    }
  }

  get heldBytes(): number {
    return this.#heldBytes;
  }

  get memory(): ArrayBuffer {
    return this.#memory.buffer;
  }

  get image(): Image {
    const fault = this.#module.hiddenState;
    return fault ? { fault } : imageOf(this.memory, this.#globals);
  }

  start(): void {
    for (const name of [Exported.START, Exported.OWN + INITIALIZE]) {
      const action = this.#exports[name];
      if (typeof action === 'function') this.#run(() => action());
    }
  }

  call(name: string, args: WasmNumber[]): WasmNumber[] {
    const action = this.#exports[Exported.OWN + name] as (...args: unknown[]) => unknown;
    if (args.length !== action.length) {
      throw new TypeError(
        `${name} takes ${action.length} argument${action.length === 1 ? '' : 's'}, not ${args.length}.`,
      );
    }
    const result = this.#run(() => action(...args.map(decodeNumber)));
    return result === undefined ? [] : [result].flat().map(numberOnly);
  }

  global(name: string): Global {
    return this.#exports[Exported.OWN + name] as Global;
  }

  get #globals(): Global[] {
    return this.#module.globals.map((name) => this.#exports[name] as Global);
  }

  #run(action: () => unknown): unknown {
    this.#allowGrowth();
    const { stackPointer } = this.#module;
    const stack = stackPointer ? (this.#exports[stackPointer] as Global) : NO_STACK;
    const top = stack.value;
    try {
      return action();
    } catch (error) {
      // Functions that are cut short give back none of their stack, and the loss would be saved with the state.
      stack.value = top;
      throw error;
    } finally {
      // After a growth past the limit, this throws in place of the trap.
      this.#hold(this.memory.byteLength);
    }
  }

  #importsOver(callImport: ImportCaller): object {
    const imports = Object.create(null);
    for (const [index, { module, name }] of this.#module.outline.imports.entries()) {
      imports[module] ??= Object.create(null);
      const action = (...args: unknown[]): unknown => {
        // The realm and its other instances draw on the same budget meanwhile.
        this.#hold(this.memory.byteLength);
        const results: WasmNumber[] | null = JSON.parse(callImport(JSON.stringify([index, ...args.map(numberOnly)])));
        this.#allowGrowth();
        if (results === null) throw new ImportError();
        return results.length === 1 ? decodeNumber(results[0] as WasmNumber) : results.map(decodeNumber);
      };
      imports[module][name] = action;
    }
    return imports;
  }

  #allowGrowth(): void {
    const bytes = this.#heldBytes - this.#module.overheadBytes + this.#budget.room;
    (this.#exports[Exported.PAGE_LIMIT] as Global).value = Math.min(Math.floor(bytes / PAGE_BYTES), MAX_PAGES);
  }

  #hold(memoryBytes: number): void {
    const more = Math.max(memoryBytes + this.#module.overheadBytes, ESTIMATES.leastBytes) - this.#heldBytes;
    if (more <= 0) return;
    this.#budget.take(more);
    this.#heldBytes += more;
  }
}

export function numberOnly(value: unknown): WasmNumber {
  const encoded = encodeNumber(value);
  if (encoded === undefined) throw new TypeError('A module can give an aglet only numbers, and no reference.');
  return encoded;
}
