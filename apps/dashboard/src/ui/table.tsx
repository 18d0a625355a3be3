import { useWindowVirtualizer } from '@tanstack/react-virtual';
import { memo, useLayoutEffect, useRef, useState, type ReactElement, type ReactNode, type Ref } from 'react';

/** A longer table draws only the rows in sight. */
const ALL_DRAWN = 150;
const ROW_PX = 45;

export interface Column<Row> {
  header: string;
  cell: (row: Row) => ReactNode;
  /** On a desk, in rem. Columns without one share the rest. */
  width?: number;
  /**
   * On a phone a row is a small card. `lead`, `title` and `aside` share its first line, `line` has one to itself,
   * `actions` come last, and the rest are small details: `labelled` ones after their header.
   */
  phone?: 'lead' | 'title' | 'aside' | 'line' | 'labelled' | 'actions' | 'hidden';
  numeric?: boolean;
}

interface Props<Row> {
  label: string;
  rows: Row[];
  columns: Column<Row>[];
  keyOf: (row: Row) => string | number;
  empty: ReactNode;
  /** Loads more rows. */
  more?: () => void;
}

// The roles are spelt out because a phone's layout would take them away.
export function Table<Row>(props: Props<Row>): ReactNode {
  const { label, rows, columns, keyOf, empty, more } = props;
  if (rows.length === 0) return empty;
  return (
    <div className="table">
      <table role="table" aria-label={label} aria-rowcount={rows.length + 1}>
        <thead role="rowgroup">
          <tr role="row" aria-rowindex={1}>
            {columns.map(({ header, width, numeric, phone }) => (
              <th
                key={header}
                role="columnheader"
                className={numeric ? 'numeric' : undefined}
                style={{ width: width && `${width}rem` }}
              >
                <span className={phone === 'actions' || phone === 'lead' ? 'unseen' : undefined}>{header}</span>
              </th>
            ))}
          </tr>
        </thead>
        {rows.length > ALL_DRAWN ? (
          <RowsInSight {...props} />
        ) : (
          <tbody role="rowgroup">
            {rows.map((row, index) => (
              <Cells key={keyOf(row)} row={row} index={index} columns={columns} />
            ))}
          </tbody>
        )}
      </table>
      {more && (
        <button className="more" onClick={more}>
          Show more
        </button>
      )}
    </div>
  );
}

function RowsInSight<Row>({ rows, columns, keyOf }: Props<Row>): ReactElement {
  const body = useRef<HTMLTableSectionElement>(null);
  const [scrollMargin, setScrollMargin] = useState(0);
  useLayoutEffect(() => setScrollMargin((body.current?.getBoundingClientRect().top ?? 0) + scrollY), [rows]);
  const window = useWindowVirtualizer({ count: rows.length, estimateSize: () => ROW_PX, overscan: 8, scrollMargin });
  const items = window.getVirtualItems();
  const before = (items[0]?.start ?? scrollMargin) - scrollMargin;
  const after = window.getTotalSize() - ((items.at(-1)?.end ?? scrollMargin) - scrollMargin);
  return (
    <tbody role="rowgroup" ref={body}>
      <tr className="spacer" aria-hidden style={{ height: before }} />
      {items.map(({ index }) => (
        <KeptCells
          key={keyOf(rows[index] as Row)}
          ref={window.measureElement}
          row={rows[index] as Row}
          index={index}
          columns={columns}
        />
      ))}
      <tr className="spacer" aria-hidden style={{ height: after }} />
    </tbody>
  );
}

function Cells<Row>({
  row,
  index,
  columns,
  ref,
}: {
  row: Row;
  index: number;
  columns: Column<Row>[];
  ref?: Ref<HTMLTableRowElement>;
}): ReactElement {
  return (
    <tr role="row" ref={ref} data-index={index} aria-rowindex={index + 2}>
      {columns.map(({ header, cell, phone = 'detail', numeric }) => (
        <td key={header} role="cell" className={`as-${phone}${numeric ? ' numeric' : ''}`} data-header={header}>
          {cell(row)}
        </td>
      ))}
    </tr>
  );
}

/** A scroll renders only the rows that it brings into sight. */
const KeptCells = memo(Cells) as typeof Cells;
