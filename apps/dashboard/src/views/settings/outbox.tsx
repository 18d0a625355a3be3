import type { ReactElement } from 'react';
import { Link } from 'wouter';
import type { OutboxItem } from '#libs/contracts';
import { useList } from '../../api/queries';
import { path } from '../../api/request';
import { Empty } from '../../ui/empty';
import { Loaded } from '../../ui/loaded';
import { Card } from '../../ui/page';
import { Table, type Column } from '../../ui/table';
import { Verbatim } from '../../ui/text';
import { Time } from '../../ui/time';

const PREVIEW_CHARS = 200;

const COLUMNS: Column<OutboxItem>[] = [
  {
    header: 'Notice',
    phone: 'line',
    cell: ({ subject, text, incident }) => (
      <details>
        <summary>
          {subject} <span className="subtitle faint">{incident?.symptom ?? text.slice(0, PREVIEW_CHARS)}</span>
        </summary>
        <Verbatim label="Its text" value={text} />
      </details>
    ),
  },
  { header: 'To', width: 11, phone: 'labelled', cell: ({ to }) => to },
  {
    header: 'Incident',
    width: 10,
    cell: ({ incident }) => incident && <Link to={path`/incidents/${incident.incident_id}`}>{incident.subject}</Link>,
  },
  { header: 'Captured', width: 8.5, cell: ({ captured_at }) => <Time at={captured_at} /> },
];

export function Outbox(): ReactElement {
  const list = useList<OutboxItem>('/outbox', { follows: ['notice.captured'] });
  return (
    <Card title="Outbox">
      <p className="faint">
        Notices that had nowhere to go are kept here, and wake nobody. To have them sent, set up a{' '}
        <Link to="/settings/channels">channel</Link>.
      </p>
      <Loaded from={list}>
        {(rows) => (
          <Table
            label="Outbox"
            rows={rows}
            columns={COLUMNS}
            keyOf={({ notice_id }) => notice_id}
            empty={<Empty title="It is empty." />}
            more={list.more}
          />
        )}
      </Loaded>
    </Card>
  );
}
