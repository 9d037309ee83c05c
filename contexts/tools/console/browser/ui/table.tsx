import './table.css';
import type { ComponentChildren, JSX } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import type { Paged, PageRequest } from '../../protocol.ts';
import { useParameter } from '../live/location.ts';
import type { Live } from '../live/use-live.ts';
import { Button } from './button.tsx';
import { formatNumber } from './format.ts';
import { Empty, Loaded } from './states.tsx';

export interface Column<Row> {
  title: string;
  cell(row: Row): ComponentChildren;
  /** Numbers and actions stand to the right, and the title of actions is only for screen readers. */
  kind?: 'number' | 'actions';
}

interface TableProps<Row> {
  /** What the rows are, as in "aglets". */
  label: string;
  columns: Column<Row>[];
  keyOf(row: Row): string | number;
  /** Shown when there are no rows. */
  empty: ComponentChildren;
}

/** On a phone, each row becomes a block under its first cell. */
export function Table<Row>({
  label,
  columns,
  rows,
  keyOf,
  empty,
}: TableProps<Row> & { rows: readonly Row[] }): JSX.Element {
  if (rows.length === 0) return <>{empty}</>;
  return (
    <div class="table">
      <table aria-label={label}>
        <thead>
          <tr>
            {columns.map(({ title, kind }) => (
              <th key={title} scope="col" class={kind}>
                <span class={kind === 'actions' ? 'unseen' : undefined}>{title}</span>
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map((row) => (
            <tr key={keyOf(row)}>
              {columns.map(({ title, kind, cell }) => (
                <td key={title} class={kind} data-title={title}>
                  <div>{cell(row)}</div>
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}

interface Paging {
  /** Give it to the call. */
  request: Required<PageRequest>;
  typed: string;
  setFilter(filter: string): void;
  setOffset(offset: number): void;
}

const TYPING_PAUSE_MS = 150;

/** A table's filter and page, kept in the address. Two tables on one page need a `prefix` each. */
export function usePaging({ limit = 50, prefix = '' } = {}): Paging {
  const [filter, keepFilter] = useParameter(`${prefix}filter`);
  const [page, keepPage] = useParameter(`${prefix}page`);
  const [typed, setFilter] = useState(filter);
  useEffect(() => setFilter(filter), [filter]);
  useEffect(() => {
    if (typed === filter) return;
    const timer = setTimeout(() => {
      keepFilter(typed);
      keepPage('');
    }, TYPING_PAUSE_MS);
    return () => clearTimeout(timer);
  }, [typed]);
  const offset = Math.max(0, (Number.parseInt(page, 10) || 1) - 1) * limit;
  const setOffset = (next: number): void => keepPage(next > 0 ? String(Math.floor(next / limit) + 1) : '');
  return { request: { filter, offset, limit }, typed, setFilter, setOffset };
}

interface PagedTableProps<Row> extends TableProps<Row> {
  paging: Paging;
  live: Live<Paged<Row>>;
  /** More controls, beside the filter. */
  tools?: ComponentChildren;
}

/** A table whose rows the server filters and pages. */
export function PagedTable<Row>({ paging, live, tools, empty, ...table }: PagedTableProps<Row>): JSX.Element {
  const { request, typed, setFilter } = paging;
  const noMatch = (
    <Empty
      icon="search"
      title="Nothing matches"
      action={<Button onClick={() => setFilter('')}>Clear the filter</Button>}
    >
      No {table.label} hold “{request.filter}”.
    </Empty>
  );
  return (
    <>
      {Boolean(typed || request.filter || tools || live.data?.total) && (
        <div class="table-tools">
          <input
            type="search"
            aria-label={`Filter ${table.label}`}
            placeholder={`Filter ${table.label}`}
            value={typed}
            onInput={(event) => setFilter(event.currentTarget.value)}
          />
          {tools}
        </div>
      )}
      <Loaded live={live}>
        {(page) => (
          <>
            <Table {...table} rows={page.rows} empty={request.filter ? noMatch : empty} />
            {page.total > request.limit && <Pager label={table.label} page={page} paging={paging} />}
          </>
        )}
      </Loaded>
    </>
  );
}

function Pager({
  label,
  page: { offset, rows, total },
  paging,
}: {
  label: string;
  page: Paged<unknown>;
  paging: Paging;
}): JSX.Element {
  const { limit } = paging.request;
  const end = offset + rows.length;
  return (
    <nav class="pager" aria-label={`Pages of ${label}`}>
      <span>
        {formatNumber(offset + 1)}–{formatNumber(end)} of {formatNumber(total)}
      </span>
      <Button
        isSmall
        icon="back"
        label="Previous page"
        disabled={offset === 0}
        onClick={() => paging.setOffset(offset - limit)}
      />
      <Button
        isSmall
        icon="forward"
        label="Next page"
        disabled={end >= total}
        onClick={() => paging.setOffset(offset + limit)}
      />
    </nav>
  );
}
