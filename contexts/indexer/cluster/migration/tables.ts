/** A table that has the same name and columns in SQLite and in PostgreSQL. */
export interface Table {
  name: string;
  file: 'index.db' | 'feeds.db';
  /** The source is read in the order of these columns, which are unique. */
  key: string[];
  /** PostgreSQL's column for the order that SQLite keeps in the rowid. */
  rowidAs?: string;
  /** The column whose sequence must go on after the numbers that were copied. */
  serial?: string;
  /** Its rows are whole pages or messages, so few are read at a time. */
  isBulky?: boolean;
}

/** A row's values, in the order of its table's columns. */
export type MigratedRow = unknown[];

export const FEED_TABLE: Table = { name: 'feed', file: 'index.db', key: ['id'] };

/** Each comes after those that it refers to. */
export const TABLES: readonly Table[] = [
  FEED_TABLE,
  { name: 'sites', file: 'index.db', key: ['site'] },
  { name: 'watches', file: 'index.db', key: ['site', 'epoch'], isBulky: true },
  { name: 'copies', file: 'index.db', key: ['id'], serial: 'id' },
  { name: 'contents', file: 'index.db', key: ['id'], isBulky: true },
  { name: 'failures', file: 'index.db', key: ['site', 'url'] },
  { name: 'losses', file: 'index.db', key: ['site', 'url'] },
  { name: 'blocks', file: 'index.db', key: ['root'], isBulky: true },
  { name: 'changes', file: 'index.db', key: ['seq'] },
  { name: 'undos', file: 'index.db', key: ['seq'], isBulky: true },
  { name: 'activity', file: 'index.db', key: ['site', 'span', 'slot'] },
  { name: 'tokens', file: 'feeds.db', key: ['name'] },
  { name: 'subscribers', file: 'feeds.db', key: ['place'], rowidAs: 'place', serial: 'place' },
  { name: 'messages', file: 'feeds.db', key: ['place'], serial: 'place', isBulky: true },
];
