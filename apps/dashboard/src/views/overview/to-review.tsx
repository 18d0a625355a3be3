import type { ReactElement } from 'react';
import { Link } from 'wouter';
import type { Output, ReviewCounts } from '#libs/contracts';
import { useApi, useList } from '../../api/queries';
import { path } from '../../api/request';
import { Callout } from '../../ui/callout';
import { Empty } from '../../ui/empty';
import { count } from '../../ui/format';
import { Loaded } from '../../ui/loaded';
import { Card } from '../../ui/page';
import { words } from '../../ui/state';
import { Table, type Column } from '../../ui/table';
import { OUTPUT_EVENTS } from '../review/events';

const COLUMNS: Column<Output>[] = [
  {
    header: 'Title',
    phone: 'title',
    cell: ({ output_id, title }) => (
      <Link to={path`/review?output=${output_id}`} className="clamp">
        {title}
      </Link>
    ),
  },
  { header: 'Target', width: 10.5, cell: ({ target }) => words(target) },
];

export function ToReview(): ReactElement {
  const counts = useApi<ReviewCounts>('/outputs/counts', { follows: OUTPUT_EVENTS }).data;
  const held = useList<Output>('/outputs', { query: { status: 'held', limit: 6 }, follows: OUTPUT_EVENTS });
  const unwritten = (counts?.failed ?? 0) + (counts?.uncertain ?? 0);
  return (
    <Card
      title="To review"
      actions={Boolean(counts?.held) && <Link to="/review">Review {count(counts?.held ?? 0, 'output')}</Link>}
    >
      {unwritten > 0 && (
        <Callout tone="bad">
          <Link to="/review">{count(unwritten, 'output')}</Link> may not have reached the target.
        </Callout>
      )}
      <Loaded from={held}>
        {(rows) => (
          <Table
            label="To review"
            rows={rows}
            columns={COLUMNS}
            keyOf={({ output_id }) => output_id}
            empty={
              <Empty title="Nothing waits for you.">What a runner stages is held here until someone approves it.</Empty>
            }
          />
        )}
      </Loaded>
    </Card>
  );
}
