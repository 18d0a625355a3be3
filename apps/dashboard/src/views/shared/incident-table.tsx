import type { ReactElement, ReactNode } from 'react';
import { Link } from 'wouter';
import type { Incident } from '#libs/contracts';
import type { List } from '../../api/queries';
import { path, request } from '../../api/request';
import { Action } from '../../ui/action';
import { Loaded } from '../../ui/loaded';
import { State } from '../../ui/state';
import { Table, type Column } from '../../ui/table';
import { Time } from '../../ui/time';

export const UNRESOLVED = 'open,acknowledged';

export const CLASS_NAMES: Record<Incident['class'], string> = {
  state: 'Damaged state',
  model: 'Model failure',
  tool: 'Tool failure',
  unknown: 'Failed run',
  kill_switch: 'Killed',
  budget: 'Budget spent',
  liveness: 'Not alive',
  productivity: 'No work produced',
  readiness: 'Not ready',
  dead_letters: 'Dead letters',
  disk: 'Disk filling',
  monitor: 'Target failing',
  blind: 'No evidence',
};

export function Acknowledge({ incident, small }: { incident: Incident; small?: boolean }): ReactElement | null {
  if (incident.status !== 'open') return null;
  return (
    <Action
      needs="operate"
      kind="primary"
      small={small}
      label={`Acknowledge ${incident.subject}`}
      done="Acknowledged."
      does={() => request('POST', path`/incidents/${incident.incident_id}/ack`)}
    >
      Acknowledge
    </Action>
  );
}

const COLUMNS: Column<Incident>[] = [
  {
    header: 'Subject',
    width: 12,
    phone: 'title',
    cell: ({ incident_id, subject }) => <Link to={path`/incidents/${incident_id}`}>{subject}</Link>,
  },
  { header: 'Status', width: 8.5, phone: 'aside', cell: ({ status }) => <State is={status} /> },
  { header: 'Symptom', phone: 'line', cell: ({ symptom }) => <span className="clamp">{symptom}</span> },
  { header: 'Kind', width: 9, cell: (incident) => CLASS_NAMES[incident.class] },
  { header: 'Opened', width: 7, cell: ({ opened_at }) => <Time at={opened_at} /> },
  { header: 'Actions', width: 8.5, phone: 'actions', cell: (incident) => <Acknowledge incident={incident} small /> },
];

export function IncidentTable({
  label,
  list,
  empty,
}: {
  label: string;
  list: List<Incident>;
  empty: ReactNode;
}): ReactElement {
  return (
    <Loaded from={list}>
      {(rows) => (
        <Table
          label={label}
          rows={rows}
          columns={COLUMNS}
          keyOf={({ incident_id }) => incident_id}
          empty={empty}
          more={list.more}
        />
      )}
    </Loaded>
  );
}
