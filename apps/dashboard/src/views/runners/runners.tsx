import { useDeferredValue, useMemo, type ReactElement } from 'react';
import { Link } from 'wouter';
import type { Runner } from '#libs/contracts';
import { useList } from '../../api/queries';
import { path, request } from '../../api/request';
import { Action, LinkButton } from '../../ui/action';
import { Empty } from '../../ui/empty';
import { TextField } from '../../ui/fields';
import { useFilter } from '../../ui/filter';
import { Loaded } from '../../ui/loaded';
import { Page } from '../../ui/page';
import { State } from '../../ui/state';
import { Table, type Column } from '../../ui/table';
import { Time } from '../../ui/time';

const COLUMNS: Column<Runner>[] = [
  { header: 'Runner', phone: 'title', cell: ({ name }) => <Link to={path`/runners/${name}`}>{name}</Link> },
  { header: 'Status', width: 7, phone: 'aside', cell: ({ state }) => <State is={state} /> },
  { header: 'Trigger', cell: ({ schedule }) => schedule ?? 'manual' },
  { header: 'Last run', width: 7, cell: ({ last_run }) => last_run && <Time at={last_run.queued_at} /> },
  { header: 'Result', width: 8, cell: ({ last_run }) => last_run && <State is={last_run.status} /> },
  {
    header: 'Actions',
    width: 7,
    phone: 'actions',
    cell: ({ name }) => (
      <Action
        needs="trigger"
        small
        label={`Run now: ${name}`}
        done={`Started ${name}.`}
        does={() => request('POST', '/runners/trigger', { body: { runner_id: name } })}
      >
        Run now
      </Action>
    ),
  },
];

export default function Runners(): ReactElement {
  const runners = useList<Runner>('/runners', { follows: ['run'], whole: true });
  const [search, setSearch] = useFilter('search');
  const wanted = useDeferredValue(search.trim().toLowerCase());
  const found = useMemo(
    () => runners.data?.filter(({ name, title }) => `${name} ${title ?? ''}`.toLowerCase().includes(wanted)),
    [runners.data, wanted],
  );
  const empty = wanted ? (
    <Empty title="No runner matches." />
  ) : (
    <Empty title="No runners yet">
      Make one here, or write a runbook with <code>midwatch init</code> and save it with <code>midwatch apply .</code>
    </Empty>
  );
  return (
    <Page
      title="Runners"
      actions={
        <LinkButton needs="admin" kind="primary" to="/new/runner">
          New runner
        </LinkButton>
      }
    >
      <div className="filters">
        <TextField label="Search" bare type="search" placeholder="Search" value={search} onChange={setSearch} />
      </div>
      <Loaded from={{ ...runners, data: found }}>
        {(rows) => <Table label="Runners" rows={rows} columns={COLUMNS} keyOf={({ name }) => name} empty={empty} />}
      </Loaded>
    </Page>
  );
}
