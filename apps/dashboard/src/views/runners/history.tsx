import { useMemo, type ReactElement } from 'react';
import type { Run, Runner } from '#libs/contracts';
import { useList } from '../../api/queries';
import { Chart, type ChartProps } from '../../ui/chart';
import { Empty } from '../../ui/empty';
import { dollars, duration, number, secondsBetween } from '../../ui/format';
import { Loaded } from '../../ui/loaded';
import { Card } from '../../ui/page';
import { State, words } from '../../ui/state';
import { Table, type Column } from '../../ui/table';
import { Time } from '../../ui/time';
import { RunLink } from '../shared/links';

function secondsOf({ started_at, ended_at }: Run): number | null {
  return started_at && ended_at ? secondsBetween(started_at, ended_at) : null;
}

const COLUMNS: Column<Run>[] = [
  {
    header: 'Run',
    width: 9,
    phone: 'title',
    cell: ({ run_id, queued_at }) => (
      <RunLink id={run_id}>
        <Time at={queued_at} exact />
      </RunLink>
    ),
  },
  { header: 'Status', width: 8, phone: 'aside', cell: ({ status }) => <State is={status} /> },
  {
    header: 'Summary',
    phone: 'line',
    cell: ({ error, summary }) => (error ?? summary) && <span className="clamp">{error ?? summary}</span>,
  },
  { header: 'Trigger', width: 6, cell: ({ trigger, dry_run }) => (dry_run ? 'dry run' : words(trigger)) },
  {
    header: 'Took',
    width: 5.5,
    numeric: true,
    phone: 'labelled',
    cell: (run) => run.started_at && run.ended_at && duration(secondsOf(run) ?? 0),
  },
  {
    header: 'Produced',
    width: 5.5,
    numeric: true,
    phone: 'labelled',
    cell: ({ produced }) => produced > 0 && number(produced),
  },
  { header: 'Cost', width: 5.5, numeric: true, cell: ({ cost_usd }) => cost_usd > 0 && dollars(cost_usd) },
];

function chartsOf(newestFirst: Run[]): ChartProps[] {
  const runs = newestFirst.filter((run) => secondsOf(run) !== null && !run.dry_run).reverse();
  if (runs.length < 2) return [];
  const times = runs.map(({ queued_at }) => Date.parse(queued_at));
  const marks = runs.flatMap(({ prompt_version, queued_at }, index) =>
    index > 0 && prompt_version !== runs[index - 1]?.prompt_version
      ? { at: Date.parse(queued_at), text: `prompt ${prompt_version?.slice(0, 8)}` }
      : [],
  );
  const chart = (title: string, valueOf: (run: Run) => number | null, format: ChartProps['format']): ChartProps => ({
    title,
    times,
    marks,
    format,
    series: [{ name: title, values: runs.map(valueOf) }],
  });
  return [
    chart('Duration', secondsOf, duration),
    chart('Cost', ({ cost_usd }) => cost_usd, dollars),
    chart('Produced', ({ produced }) => produced, number),
    // Most jobs cost nothing, and a ping with no start takes no time. That nothing was produced is worth seeing.
  ].filter(({ title, series }) => title === 'Produced' || series[0]?.values.some(Boolean));
}

export function History({ runner: { name, definition } }: { runner: Runner }): ReactElement {
  const list = useList<Run>('/runs', { query: { runner: name }, follows: ['run'], subject: name });
  const charts = useMemo(() => chartsOf(list.data ?? []), [list.data]);
  const empty = (
    <Empty title="No runs yet.">
      {definition.external ? 'Have the job call its ping URL.' : 'Wait for its trigger, or run it now.'}
    </Empty>
  );
  return (
    <>
      {charts.length > 0 && (
        <Card title="Trends">
          <div className="columns narrow">
            {charts.map((chart) => (
              <Chart key={chart.title} {...chart} />
            ))}
          </div>
        </Card>
      )}
      <Card title="Recent runs">
        <Loaded from={list}>
          {(rows) => (
            <Table
              label="Recent runs"
              rows={rows}
              columns={COLUMNS}
              keyOf={({ run_id }) => run_id}
              empty={empty}
              more={list.more}
            />
          )}
        </Loaded>
      </Card>
    </>
  );
}
