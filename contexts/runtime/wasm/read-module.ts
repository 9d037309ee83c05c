import type { ImportName } from '../../../lib/wasm/protocol.ts';
import { ByteReader, damaged, refuse } from './bytes.ts';
import {
  type Findings,
  noFindings,
  readInstruction,
  readValueType,
  skipExpression,
  unsupported,
} from './instructions.ts';
import { MODULE_LIMITS as LIMITS } from './limits.ts';

export const HEADER = Uint8Array.of(0, 0x61, 0x73, 0x6d, 1, 0, 0, 0);

export const Section = {
  CUSTOM: 0,
  TYPE: 1,
  IMPORT: 2,
  FUNCTION: 3,
  TABLE: 4,
  MEMORY: 5,
  TAG: 13,
  GLOBAL: 6,
  EXPORT: 7,
  START: 8,
  ELEMENT: 9,
  DATA_COUNT: 12,
  CODE: 10,
  DATA: 11,
} as const;

export const Kind = { FUNCTION: 0, TABLE: 1, MEMORY: 2, GLOBAL: 3, TAG: 4 } as const;

const FUNCTION_TYPE = 0x60;
const GLOBAL_NAMES = 7;

interface Signature {
  parameters: number[];
  results: number[];
}

/** The parts of a module that bear on its limits and its state. */
export interface ModuleParts {
  /** Of the custom ones, only that which names the functions and globals. */
  sections: Map<number, Uint8Array>;
  types: Signature[];
  imports: ImportName[];
  tables: { type: number; slots: number }[];
  /** The size at which its memory starts, if it has one. */
  pages?: number;
  globals: { type: number; isMutable: boolean; bytes: Uint8Array }[];
  exports: { name: string; kind: number; index: number }[];
  start?: number;
  bodies: (Findings & { bytes: Uint8Array; weight: number })[];
}

/** Refuses what an aglet may not run, in time that is linear in its size. V8 has yet to validate the rest. */
export function readModule(bytes: Uint8Array): ModuleParts {
  const sections = readSections(bytes);
  function list<Item>(id: number, what: string, most: number, readItem: (reader: ByteReader) => Item): Item[] {
    const reader = new ByteReader(sections.get(id) ?? Uint8Array.of(0));
    return reader.list(what, most, () => readItem(reader));
  }
  const types = list(Section.TYPE, 'function types', LIMITS.types, readSignature);
  const typeAt = (reader: ByteReader): Signature => types[reader.number()] ?? damaged();
  const imports = list(Section.IMPORT, 'imports', LIMITS.names, (reader) => readImport(reader, typeAt));
  const signatures = list(Section.FUNCTION, 'functions', LIMITS.functions, typeAt);
  const tables = list(Section.TABLE, 'tables', 100, (reader) => ({
    type: readValueType(reader),
    slots: readSize(reader),
  }));
  const slots = tables.reduce((sum, table) => sum + table.slots, 0);
  if (slots > LIMITS.tableSlots) refuse(`has ${slots} slots in its tables, and the limit is ${LIMITS.tableSlots}.`);
  const start = sections.get(Section.START);
  let bodiesRead = 0;
  return {
    sections,
    types,
    imports,
    tables,
    pages: list(Section.MEMORY, 'memories', 1, readSize)[0],
    globals: list(Section.GLOBAL, 'globals', LIMITS.names, readGlobal),
    exports: list(Section.EXPORT, 'exports', LIMITS.names, (reader) => ({
      name: reader.name(),
      kind: reader.byte(),
      index: reader.number(),
    })),
    start: start && new ByteReader(start).number(),
    bodies: list(Section.CODE, 'functions', LIMITS.functions, (reader) =>
      readBody(reader.sized(), signatures[bodiesRead++] ?? damaged()),
    ),
  };
}

/** The global in which compiled code keeps the top of its own stack, if the module has its names. */
export function findStackPointer({ sections }: ModuleParts): number | undefined {
  const reader = new ByteReader(sections.get(Section.CUSTOM) ?? Uint8Array.of(0));
  try {
    reader.name();
    while (!reader.isDone) {
      const [id, part] = [reader.byte(), new ByteReader(reader.sized())];
      if (id !== GLOBAL_NAMES) continue;
      const named = part.list('globals', LIMITS.names, () => ({ index: part.number(), name: part.name() }));
      return named.find(({ name }) => name.endsWith('__stack_pointer'))?.index;
    }
  } catch {
    // The standard has a module run even if its names are damaged.
  }
  return undefined;
}

function readSections(bytes: Uint8Array): ModuleParts['sections'] {
  if (bytes.length > LIMITS.bytes) {
    refuse(`is larger than ${LIMITS.bytes >> 20} MB. Build it with optimization, and without debugging information.`);
  }
  const startsWith = (length: number): boolean => HEADER.subarray(0, length).every((byte, at) => bytes[at] === byte);
  if (!startsWith(4)) refuse('is not WebAssembly in its binary form. Import the file that the compiler writes.');
  if (!startsWith(HEADER.length)) refuse('is a component, or of an unknown version. Build a core module.');
  const reader = new ByteReader(bytes.subarray(HEADER.length));
  const sections: ModuleParts['sections'] = new Map();
  while (!reader.isDone) {
    const [id, content] = [reader.byte(), reader.sized()];
    if (id !== Section.CUSTOM && sections.has(id)) damaged();
    const name = id === Section.CUSTOM ? new ByteReader(content).name() : undefined;
    if (name === 'linking') refuse('is an object file, which has not been linked. Build it without -c.');
    if (name === undefined || name === 'name') sections.set(id, content);
  }
  return sections;
}

function readSignature(reader: ByteReader): Signature {
  if (reader.byte() !== FUNCTION_TYPE) unsupported('garbage-collected types');
  const types = (what: string): number[] => reader.list(what, LIMITS.values, () => readValueType(reader));
  return { parameters: types('parameters for one function'), results: types('results for one function') };
}

function readImport(reader: ByteReader, typeAt: (reader: ByteReader) => Signature): ImportName {
  const [module, name, kind] = [reader.name(), reader.name(), reader.byte()];
  if (kind === Kind.FUNCTION) return { module, name, hasResult: typeAt(reader).results.length > 0 };
  const what = ['', 'table', 'memory', 'global', 'tag'][kind] ?? damaged();
  return refuse(`imports the ${what} ${module}.${name}, and can be given only functions. Build it with its own.`);
}

/** The size at which a memory or a table starts. */
function readSize(reader: ByteReader): number {
  const flags = reader.byte();
  if (flags > 1) unsupported(flags & 2 ? 'threads' : '64-bit addresses');
  const initial = reader.number();
  if (flags === 1) reader.number();
  return initial;
}

function readGlobal(reader: ByteReader): ModuleParts['globals'][number] {
  const start = reader.at;
  const [type, isMutable] = [readValueType(reader), reader.byte() !== 0];
  skipExpression(reader);
  return { type, isMutable, bytes: reader.bytes.subarray(start, reader.at) };
}

function readBody(bytes: Uint8Array, { parameters }: Signature): ModuleParts['bodies'][number] {
  const advice = 'Build it with optimization, or split that function.';
  if (bytes.length > LIMITS.functionBytes) {
    refuse(`has a function of ${bytes.length >> 10} KB, and the limit is ${LIMITS.functionBytes >> 10} KB. ${advice}`);
  }
  const reader = new ByteReader(bytes);
  let variables = parameters.length;
  reader.list('groups of variables', bytes.length, () => {
    variables += reader.number();
    readValueType(reader);
  });
  const found = noFindings();
  while (!reader.isDone) readInstruction(reader, found);
  if (found.loops > LIMITS.loops)
    refuse(`has a function with ${found.loops} loops, and the limit is ${LIMITS.loops}. ${advice}`);
  const weight = variables * (1 + found.branches + found.loops * (LIMITS.loopWeight - 1));
  if (weight > LIMITS.functionWeight) {
    refuse(`has a function with ${variables} variables and ${found.branches} branches, too much to compile. ${advice}`);
  }
  return { ...found, bytes, weight };
}
