import type { ReactElement } from 'react';
import { Link } from 'wouter';
import type { Incident, Overview as Summary, Warnings } from '#libs/contracts';
import { useApi, useList } from '../../api/queries';
import { LinkButton } from '../../ui/action';
import { Callout } from '../../ui/callout';
import { Empty } from '../../ui/empty';
import { count } from '../../ui/format';
import { Loaded } from '../../ui/loaded';
import { Card, Page } from '../../ui/page';
import { State } from '../../ui/state';
import { Table, type Column } from '../../ui/table';
import { Time } from '../../ui/time';
import { IncidentTable, UNRESOLVED } from '../shared/incident-table';
import { MonitorLink, RunnerLink } from '../shared/links';
import { Spend } from './spend';
import { ToReview } from './to-review';

interface Trouble {
  name: string;
  link: ReactElement;
  state: string;
  why: string | null | undefined;
}

const TROUBLES: Column<Trouble>[] = [
  { header: 'Name', width: 12, phone: 'title', cell: ({ link }) => link },
  { header: 'State', width: 8.5, phone: 'aside', cell: ({ state }) => <State is={state} /> },
  { header: 'Why', phone: 'line', cell: ({ why }) => why && <span className="clamp">{why}</span> },
];

const COMING: Column<Summary['coming'][number]>[] = [
  { header: 'Runner', phone: 'title', cell: ({ runner }) => <RunnerLink name={runner} /> },
  { header: 'Due', width: 9, numeric: true, phone: 'aside', cell: ({ at }) => <Time at={at} /> },
];

function troublesIn({ troubled_runners, troubled_monitors }: Summary): Trouble[] {
  return [
    ...troubled_runners.map(({ name, state, last_run }) => ({
      name,
      link: <RunnerLink name={name} />,
      state: state === 'active' ? (last_run?.status ?? state) : state,
      why: last_run?.error,
    })),
    ...troubled_monitors.map(({ name, state, reason }) => ({
      name,
      link: <MonitorLink name={name} />,
      state,
      why: reason,
    })),
  ];
}

export default function Overview(): ReactElement {
  const summary = useApi<Summary>('/overview', { follows: ['run', 'monitor'] });
  const incidents = useList<Incident>('/incidents', {
    query: { status: UNRESOLVED, limit: 10 },
    follows: ['incident'],
  });
  const follows = [
    'runner.saved',
    'runner.removed',
    'monitor.saved',
    'monitor.removed',
    'settings',
    'secret',
    'prober',
    'channel',
  ];
  // The outside heartbeat and a pool's executors come and go with no event.
  const warnings = useApi<Warnings>('/warnings', { follows, everyMs: 60_000 }).data?.warnings ?? [];
  const listed = new Set(incidents.data?.map(({ subject }) => subject));
  const troubles =
    summary.data && incidents.data ? troublesIn(summary.data).filter(({ name }) => !listed.has(name)) : [];
  const isEmpty = summary.data?.runners === 0 && summary.data.monitors === 0;

  return (
    <Page
      title="Overview"
      about={
        summary.data &&
        Object.entries({ runner: summary.data.runners, monitor: summary.data.monitors })
          .flatMap(([noun, total]) => (total > 0 ? count(total, noun) : []))
          .join(' and ')
      }
    >
      {isEmpty ? (
        <FirstSteps />
      ) : (
        <Card title="Open incidents">
          <IncidentTable label="Open incidents" list={incidents} empty={<State is="ok">No incident is open.</State>} />
        </Card>
      )}
      {troubles.length > 0 && (
        <Card title="Also worth a look">
          <Table label="Also worth a look" rows={troubles} columns={TROUBLES} keyOf={({ name }) => name} empty={null} />
        </Card>
      )}
      {!isEmpty && (
        <div className="columns">
          <ToReview />
          <div className="stack">
            <Spend />
            <Card title="Coming runs">
              <Loaded from={summary}>
                {({ coming }) => (
                  <Table
                    label="Coming runs"
                    rows={coming.slice(0, 5)}
                    columns={COMING}
                    keyOf={({ runner }) => runner}
                    empty={<Empty title="Nothing is scheduled.">Give a runner a schedule to see it here.</Empty>}
                  />
                )}
              </Loaded>
            </Card>
          </div>
        </div>
      )}
      {warnings.length > 0 && (
        <Card title="Set-up" actions={<Link to="/settings">Open the settings</Link>}>
          {warnings.map((warning) => (
            <Callout key={warning} tone="warn">
              {warning}
            </Callout>
          ))}
        </Card>
      )}
    </Page>
  );
}

function FirstSteps(): ReactElement {
  return (
    <Empty title="Nothing is watched yet">
      <div className="stack centred">
        <p>
          Add a job or a site here, or write a runbook with <code>midwatch init</code> and save it with{' '}
          <code>midwatch apply .</code>
        </p>
        <div className="row">
          <LinkButton needs="admin" kind="primary" to="/new/runner">
            New runner
          </LinkButton>
          <LinkButton needs="admin" to="/new/monitor">
            New monitor
          </LinkButton>
        </div>
      </div>
    </Empty>
  );
}
