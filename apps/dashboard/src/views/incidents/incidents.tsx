import { useState, type ReactElement } from 'react';
import { Link } from 'wouter';
import type { Incident, OnCall, RunbookEntry } from '#libs/contracts';
import { useList } from '../../api/queries';
import { path } from '../../api/request';
import { Empty } from '../../ui/empty';
import { duration, secondsBetween } from '../../ui/format';
import { Loaded } from '../../ui/loaded';
import { Card, Page } from '../../ui/page';
import { State } from '../../ui/state';
import { Table, type Column } from '../../ui/table';
import { Time } from '../../ui/time';
import { CLASS_NAMES, IncidentTable, UNRESOLVED } from '../shared/incident-table';

const FIRST_ENTRIES = 5;

type Either = Incident | RunbookEntry;

const SUBJECT: Column<Either> = {
  header: 'Subject',
  width: 12,
  phone: 'title',
  cell: ({ incident_id, subject }) => <Link to={path`/incidents/${incident_id}`}>{subject}</Link>,
};
const SYMPTOM: Column<Either> = {
  header: 'Symptom',
  phone: 'line',
  cell: ({ symptom }) => <span className="clamp">{symptom}</span>,
};
const KIND: Column<Either> = { header: 'Kind', width: 9, cell: (incident) => CLASS_NAMES[incident.class] };
const OPENED: Column<Either> = {
  header: 'Opened',
  width: 8.5,
  phone: 'aside',
  cell: ({ opened_at }) => <Time at={opened_at} />,
};

const RESOLVED: Column<Incident>[] = [
  SUBJECT,
  SYMPTOM,
  KIND,
  { header: 'Went to', width: 5, cell: ({ paged }) => (paged ? 'a page' : 'the log') },
  {
    header: 'Lasted',
    width: 6,
    phone: 'labelled',
    cell: ({ opened_at, resolved_at }) => resolved_at && duration(secondsBetween(opened_at, resolved_at)),
  },
  OPENED,
];

const UNFINISHED: Column<RunbookEntry>[] = [
  SUBJECT,
  SYMPTOM,
  KIND,
  {
    header: 'Needs',
    width: 11,
    phone: 'labelled',
    cell: ({ fix, prevention }) => [!fix && 'a fix', !prevention && 'a prevention'].filter(Boolean).join(', '),
  },
  OPENED,
];

const ROTATIONS: Column<OnCall>[] = [
  { header: 'Rotation', width: 12, phone: 'title', cell: ({ rotation }) => rotation },
  { header: 'On call', phone: 'aside', cell: ({ on_call }) => <strong>{on_call}</strong> },
  { header: 'Escalates to', phone: 'labelled', cell: ({ escalates_to }) => escalates_to.join(', ') || null },
  { header: 'Until', width: 8.5, phone: 'labelled', cell: ({ until }) => until && <Time at={until} exact /> },
];

function urgencyOf({ status, paged }: Incident): number {
  return (status === 'open' ? 2 : 0) + Number(paged);
}

export default function Incidents(): ReactElement {
  const open = useList<Incident>('/incidents', { query: { status: UNRESOLVED }, follows: ['incident'] });
  const resolved = useList<Incident>('/incidents', {
    query: { status: 'resolved', limit: 25 },
    follows: ['incident.resolved'],
  });
  const rotations = useList<OnCall>('/rotations', { follows: ['settings'], everyMs: 60_000, whole: true }).data ?? [];
  const urgentFirst = open.data?.toSorted((a, b) => urgencyOf(b) - urgencyOf(a));
  return (
    <Page title="Incidents">
      <Card title="Open">
        <IncidentTable
          label="Open incidents"
          list={{ ...open, data: urgentFirst }}
          empty={<State is="ok">No incident is open.</State>}
        />
      </Card>
      {rotations.length > 0 && (
        <Card title="On call">
          <Table label="On call" rows={rotations} columns={ROTATIONS} keyOf={({ rotation }) => rotation} empty={null} />
        </Card>
      )}
      <Unfinished />
      <Card title="Resolved">
        <Loaded from={resolved}>
          {(rows) => (
            <Table
              label="Resolved incidents"
              rows={rows}
              columns={RESOLVED}
              keyOf={({ incident_id }) => incident_id}
              more={resolved.more}
              empty={
                <Empty title="None yet.">
                  An incident opens when a <Link to="/runners">runner</Link> or a <Link to="/monitors">monitor</Link>{' '}
                  goes wrong.
                </Empty>
              }
            />
          )}
        </Loaded>
      </Card>
    </Page>
  );
}

function Unfinished(): ReactElement | null {
  const [showsAll, setShowsAll] = useState(false);
  const list = useList<RunbookEntry>('/entries', {
    query: { limit: 200 },
    follows: ['incident.opened', 'incident.paged', 'incident.documented'],
  });
  const entries = list.data?.filter(({ fix, prevention }) => !fix || !prevention) ?? [];
  if (entries.length === 0) return null;
  const isCut = !showsAll && entries.length > FIRST_ENTRIES;
  return (
    <Card title="Runbook entries to finish">
      <Table
        label="Runbook entries to finish"
        rows={isCut ? entries.slice(0, FIRST_ENTRIES) : entries}
        columns={UNFINISHED}
        keyOf={({ incident_id }) => incident_id}
        empty={null}
        more={isCut ? () => setShowsAll(true) : list.more}
      />
    </Card>
  );
}
