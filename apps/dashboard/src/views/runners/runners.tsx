import { useDeferredValue, useMemo, type ReactElement } from 'react';
import type { Runner, SpendReport } from '#libs/contracts';
import { useApi, useList } from '../../api/queries';
import { LinkButton } from '../../ui/action';
import { Empty } from '../../ui/empty';
import { TextField } from '../../ui/fields';
import { useFilter } from '../../ui/filter';
import { dollars } from '../../ui/format';
import { Loaded } from '../../ui/loaded';
import { Page } from '../../ui/page';
import { lookOf, State } from '../../ui/state';
import { Table, type Column } from '../../ui/table';
import { Time } from '../../ui/time';
import { matches, withChunks } from '../shared/chunks';
import { Named, RunLink, RunnerLink } from '../shared/links';
import { Strip } from './strip';
import { Kill, RunNow, Switch } from './switches';
import { parentsIn, triggerWords } from './trigger-words';

type Row = Runner & { chunk: string; trigger: string; spent: number };

const COLUMNS: Column<Row>[] = [
  {
    header: 'Runner',
    phone: 'title',
    cell: ({ name, title }) => (
      <Named title={title}>
        <RunnerLink name={name} />
      </Named>
    ),
  },
  { header: 'Status', width: 6, phone: 'aside', cell: ({ state }) => <State is={state} /> },
  { header: 'Trigger', width: 10, cell: ({ trigger }) => <span className="clamp">{trigger}</span> },
  {
    header: 'Result',
    width: 7.5,
    cell: ({ last_run }) =>
      last_run && (
        <RunLink id={last_run.run_id}>
          <State is={last_run.status} />
        </RunLink>
      ),
  },
  { header: 'Last run', width: 6.5, cell: ({ last_run }) => last_run && <Time at={last_run.queued_at} /> },
  {
    header: 'Recent',
    width: 7.5,
    cell: ({ name, chunk, last_run }) => last_run && <Strip name={name} chunk={chunk} />,
  },
  { header: 'Today', width: 5, numeric: true, phone: 'labelled', cell: ({ spent }) => spent > 0 && dollars(spent) },
  {
    header: 'Actions',
    width: 14.5,
    phone: 'actions',
    cell: (runner) => (
      <>
        <RunNow runner={runner} small />
        <Switch runner={runner} small />
        <span className="desk">
          <Kill runner={runner} small />
        </span>
      </>
    ),
  },
];

function isWell({ state, last_run }: Runner): boolean {
  return [state, last_run?.status ?? ''].every((one) => !['bad', 'warn'].includes(lookOf(one).tone));
}

export default function Runners(): ReactElement {
  const list = useList<Runner>('/runners', { follows: ['run'], whole: true });
  const spend = useApi<SpendReport>('/spend', { follows: ['budget', 'runner.completed'] }).data;
  const [search, setSearch] = useFilter('search');
  const wanted = useDeferredValue(search);
  const rows = useMemo(() => {
    if (!list.data) return undefined;
    const parents = parentsIn(list.data.map(({ definition }) => definition));
    const spent = new Map(spend?.runners.map(({ runner, today }) => [runner, today.spent_usd]));
    // The chunks are cut before the sort, so that a run which fails does not change what each row asks for.
    return withChunks(list.data.filter((runner) => matches(runner, wanted)))
      .map((runner) => ({
        trigger: triggerWords(runner.definition, parents.get(runner.name)),
        spent: spent.get(runner.name) ?? 0,
        ...runner,
      }))
      .sort((a, b) => Number(isWell(a)) - Number(isWell(b)));
  }, [list.data, spend, wanted]);
  const empty = list.data?.length ? (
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
      {list.data?.length !== 0 && (
        <div className="filters">
          <TextField label="Search" bare type="search" placeholder="Search" value={search} onChange={setSearch} />
        </div>
      )}
      <Loaded from={{ ...list, data: rows }}>
        {(found) => <Table label="Runners" rows={found} columns={COLUMNS} keyOf={({ name }) => name} empty={empty} />}
      </Loaded>
    </Page>
  );
}
