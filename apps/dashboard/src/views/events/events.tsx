import type { ReactElement } from 'react';
import { Link } from 'wouter';
import type { QueuedEvent, QueueStatus } from '#libs/contracts';
import { useList } from '../../api/queries';
import { Choices } from '../../ui/choices';
import { Empty } from '../../ui/empty';
import { TextField } from '../../ui/fields';
import { useFilter } from '../../ui/filter';
import { Loaded } from '../../ui/loaded';
import { Page } from '../../ui/page';
import { useSettled } from '../../ui/settled';
import { State } from '../../ui/state';
import { Table, type Column } from '../../ui/table';
import { Time } from '../../ui/time';
import { RunLink } from '../shared/links';
import { PENDING_MS, QUEUE_EVENTS, Retry } from './queue';
import './events.css';

const RUNS_SHOWN = 3;
const STATUSES = { '': 'All', failed: 'Failed', pending: 'Pending', processing: 'Processing', done: 'Done' };

const COLUMNS: Column<QueuedEvent>[] = [
  { header: 'Type', phone: 'title', cell: ({ position, type }) => <Link to={`/events/${position}`}>{type}</Link> },
  { header: 'Status', width: 8, phone: 'aside', cell: ({ status }) => <State is={status} /> },
  { header: 'Subject', width: 12, cell: ({ subject }) => subject },
  {
    header: 'Started',
    phone: 'line',
    cell: ({ runs }) =>
      runs.length > 0 && (
        <div className="row">
          {runs.slice(0, RUNS_SHOWN).map(({ run_id, runner, status }) => (
            <RunLink key={run_id} id={run_id}>
              <State is={status}>{status === 'succeeded' ? runner : `${runner}: ${status.replace('_', ' ')}`}</State>
            </RunLink>
          ))}
          {runs.length > RUNS_SHOWN && <span className="faint">and {runs.length - RUNS_SHOWN} more</span>}
        </div>
      ),
  },
  { header: 'When', width: 8.5, cell: ({ time }) => <Time at={time} /> },
  { header: 'Actions', width: 6, phone: 'actions', cell: (event) => <Retry event={event} small /> },
];

export default function Events(): ReactElement {
  const [status, setStatus] = useFilter<QueueStatus>('status');
  const [typed, setType] = useFilter('type');
  const type = useSettled(typed.trim().slice(0, 127));
  const list = useList<QueuedEvent>('/queue', { query: { status, type }, follows: QUEUE_EVENTS, everyMs: PENDING_MS });
  const failed = useList<QueuedEvent>('/queue', {
    query: { status: 'failed', type, limit: 50 },
    follows: QUEUE_EVENTS,
  });
  const failures = failed.data?.length ?? 0;
  const empty =
    status || type ? (
      <Empty title="No event matches.">{type && 'A type is matched whole, as in work_item.created.'}</Empty>
    ) : (
      <Empty title="No events yet">
        Events that start runs show here. Give a runner an <code>on</code> or a <code>chain</code>, or send one to{' '}
        <code>POST /api/v1/events</code>
      </Empty>
    );
  return (
    <Page title="Events">
      <div className="spread">
        <Choices
          label="Status"
          options={{
            ...STATUSES,
            ...(failures > 0 && { failed: <State is="failed">{`${failures}${failed.more ? '+' : ''} failed`}</State> }),
          }}
          value={status}
          onChange={setStatus}
        />
        <div className="filters type-filter">
          <TextField
            label="Type"
            bare
            code
            type="search"
            placeholder="Type, as in invoice.paid"
            value={typed}
            onChange={setType}
          />
        </div>
      </div>
      <Loaded from={list}>
        {(rows) => (
          <Table
            label="Events"
            rows={rows}
            columns={COLUMNS}
            keyOf={({ position }) => position}
            empty={empty}
            more={list.more}
          />
        )}
      </Loaded>
    </Page>
  );
}
