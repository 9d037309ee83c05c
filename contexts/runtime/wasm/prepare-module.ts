import { messageOf } from '../../../lib/error-record.ts';
import type { Outline } from '../../../lib/wasm/protocol.ts';
import type { WasmLimits } from './budget.ts';
import { joined, leb, listed, type Piece, refuse, sized } from './bytes.ts';
import { NUMBER_TYPES } from './instructions.ts';
import { ESTIMATES } from './limits.ts';
import { findStackPointer, HEADER, Kind, type ModuleParts, readModule, Section } from './read-module.ts';
import { WebAssembly } from './web-assembly.ts';

/** The exports that a prepared module has. Its own have `OWN` in front, so that none can pose as one of these. */
export const Exported = { OWN: '.', MEMORY: 'memory', START: 'start', PAGE_LIMIT: 'limit', GLOBAL: 'global' } as const;

/** WASI's name for what runs a library's constructors. */
export const INITIALIZE = '_initialize';

const I32 = 0x7f;
/** A mutable i32 that starts at 0. */
const PAGE_LIMIT_GLOBAL = [I32, 1, 0x41, 0, 0x0b];

/** `if (memory.size > limit) unreachable`, which no handler in the module can catch. New pages cost nothing until used. */
const growthCheck = (limit: number): number[] => [0x3f, 0, 0x23, ...leb(limit), 0x4b, 0x04, 0x40, 0x00, 0x0b];

export interface PreparedModule {
  bytes: Uint8Array;
  outline: Outline;
  pages: number;
  /** The names under which its mutable globals are exported. */
  globals: string[];
  /** The one of those that is the top of its stack, if that is known. */
  stackPointer?: string;
  /** Why memory and globals are not all of an instance's state, if they are not. */
  hiddenState?: string;
  /** What V8 may spend on optimizing it. */
  compileCost: { bytes: number; microseconds: number };
  /** What an instance takes beside its memory. */
  overheadBytes: number;
}

/** Reads a module that may come from anybody. Throws `IllegalArgumentException` for one that an aglet cannot run. */
export function checkModule(bytes: Uint8Array, admitTypes?: WasmLimits['admitTypes']): ModuleParts {
  const parts = readModule(bytes);
  admitTypes?.(parts.types.map(({ parameters, results }) => `${parameters}:${results}`));
  // This also shows that it uses no index beyond its own, such as that of the global which is added.
  if (WebAssembly.validate(bytes)) return parts;
  let reason = '';
  try {
    new WebAssembly.Module(bytes);
  } catch (error) {
    reason = messageOf(error).replace('WebAssembly.Module(): ', '');
  }
  return refuse(`is not valid: ${reason}.`);
}

/**
 * The same module, changed so that a host can hold it to a limit and take its image. Its tables cannot grow, each
 * growth of its memory is checked, its state is exported, and it starts only when told to. No other code is touched.
 */
export function prepareModule(bytes: Uint8Array, admitTypes?: WasmLimits['admitTypes']): PreparedModule {
  const parts = checkModule(bytes, admitTypes);
  const { sections, tables, globals, bodies } = parts;
  const mutable = globals.flatMap(({ isMutable }, index) => (isMutable ? index : []));
  const kept = mutable.map((index) => ({ name: Exported.GLOBAL + index, kind: Kind.GLOBAL, index }));
  const exports = [
    ...parts.exports.map((each) => ({ ...each, name: Exported.OWN + each.name })),
    ...kept,
    { name: Exported.PAGE_LIMIT, kind: Kind.GLOBAL, index: globals.length },
    ...(parts.pages === undefined ? [] : [{ name: Exported.MEMORY, kind: Kind.MEMORY, index: 0 }]),
    ...(parts.start === undefined ? [] : [{ name: Exported.START, kind: Kind.FUNCTION, index: parts.start }]),
  ];
  const stackPointer = findStackPointer(parts);
  const check = growthCheck(globals.length);
  const lists = new Map<number, Piece[]>([
    [Section.TABLE, tables.map(({ type, slots }) => [type, 1, ...leb(slots), ...leb(slots)])],
    [Section.GLOBAL, [...globals.map((each) => each.bytes), PAGE_LIMIT_GLOBAL]],
    [Section.EXPORT, exports.map(({ name, kind, index }) => joined([sized(Buffer.from(name)), [kind, ...leb(index)]]))],
    [Section.CODE, bodies.map((body) => sized(withInserted(body.bytes, body.growths, check)))],
  ]);
  const order = [...Object.values(Section).slice(1), Section.CUSTOM].filter((id) => id !== Section.START);
  const written = order.flatMap((id) => {
    const items = lists.get(id);
    const content = items ? listed(items) : sections.get(id);
    return content ? [[id], sized(content)] : [];
  });

  const namesOf = (kind: number): string[] => parts.exports.flatMap((each) => (each.kind === kind ? each.name : []));
  const lengthOf = (id: number): number => sections.get(id)?.length ?? 0;
  const slots = tables.reduce((sum, table) => sum + table.slots, 0);
  const entries = slots + bodies.length + exports.length + parts.imports.length + lengthOf(Section.ELEMENT);
  return {
    bytes: joined([HEADER, ...written]),
    outline: {
      imports: parts.imports,
      functions: namesOf(Kind.FUNCTION).filter((name) => name !== INITIALIZE),
      globals: namesOf(Kind.GLOBAL),
    },
    pages: parts.pages ?? 0,
    globals: kept.map(({ name }) => name),
    stackPointer: kept.find(({ index }) => index === stackPointer && globals[index]?.type === I32)?.name,
    hiddenState: hiddenStateOf(parts),
    compileCost: compileCostOf(parts),
    overheadBytes: entries * ESTIMATES.bytesPerEntry,
  };
}

function withInserted(bytes: Uint8Array, positions: number[], insert: number[]): Uint8Array {
  const starts = [0, ...positions];
  return joined(starts.flatMap((start, index) => [index === 0 ? [] : insert, bytes.subarray(start, positions[index])]));
}

function compileCostOf({ bodies }: ModuleParts): PreparedModule['compileCost'] {
  const cost = { bytes: 0, microseconds: 0 };
  for (const { weight, bytes } of bodies) {
    const working = weight * ESTIMATES.bytesPerWeight + bytes.length * ESTIMATES.bytesPerFunctionByte;
    cost.bytes = Math.max(cost.bytes, working);
    cost.microseconds +=
      Math.ceil(weight * ESTIMATES.microsecondsPerWeight) + bytes.length * ESTIMATES.microsecondsPerByte;
  }
  return cost;
}

function hiddenStateOf({ globals, bodies }: ModuleParts): string | undefined {
  if (bodies.some((body) => body.changesTables)) return 'changes its tables, which cannot be saved';
  const hasHiddenGlobal = globals.some(({ type, isMutable }) => isMutable && !NUMBER_TYPES.includes(type));
  return hasHiddenGlobal ? 'keeps a reference or a vector in a global, which cannot be saved' : undefined;
}
