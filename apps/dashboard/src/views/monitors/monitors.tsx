import { useQuery } from '@tanstack/react-query';
import { useEffect, useMemo, useRef, useState, type ReactElement } from 'react';
import type { MonitorCounts, MonitorLine, MonitorStanding, UptimeList } from '#libs/contracts';
import { useApi, useList } from '../../api/queries';
import { request } from '../../api/request';
import { LinkButton } from '../../ui/action';
import { Choices } from '../../ui/choices';
import { Empty } from '../../ui/empty';
import { TextField } from '../../ui/fields';
import { useFilter } from '../../ui/filter';
import { number } from '../../ui/format';
import { Loaded } from '../../ui/loaded';
import { Page } from '../../ui/page';
import { useSettled } from '../../ui/settled';
import { State } from '../../ui/state';
import { Table, type Column } from '../../ui/table';
import { Time } from '../../ui/time';
import { withChunks } from '../shared/chunks';
import { MonitorLink, Named } from '../shared/links';
import { PauseSwitch } from './switches';
import { percent } from './wording';
import './monitors.css';

const PAGE = 500;
const UPTIME_MS = 60_000;
/** A row that a scroll only passes asks for nothing. */
const IN_SIGHT_MS = 120;

type Row = MonitorLine & { chunk: string };

const COLUMNS: Column<Row>[] = [
  {
    header: 'Monitor',
    width: 15,
    phone: 'title',
    cell: ({ name, title }) => (
      <Named title={title}>
        <MonitorLink name={name} />
      </Named>
    ),
  },
  { header: 'State', width: 7, phone: 'aside', cell: ({ standing }) => <State is={standing} /> },
  {
    header: 'Target',
    phone: 'line',
    cell: ({ standing, target, reason }) => (
      <>
        <span className="subtitle faint">{target}</span>
        {standing !== 'healthy' && standing !== 'paused' && <span className="clamp">{reason}</span>}
      </>
    ),
  },
  { header: 'Since', width: 8, phone: 'hidden', cell: ({ since }) => <Time at={since} /> },
  { header: '24 hours', width: 5.5, numeric: true, phone: 'labelled', cell: (row) => <Ratio row={row} period="24h" /> },
  { header: '30 days', width: 5.5, numeric: true, phone: 'labelled', cell: (row) => <Ratio row={row} period="30d" /> },
  {
    header: 'Actions',
    width: 6.5,
    phone: 'actions',
    cell: ({ name, standing }) => <PauseSwitch name={name} paused={standing === 'paused'} small />,
  },
];

function Ratio({ row: { name, chunk }, period }: { row: Row; period: '24h' | '30d' }): string {
  const [hasStayed, setStayed] = useState(false);
  useEffect(() => {
    const timer = setTimeout(() => setStayed(true), IN_SIGHT_MS);
    return () => clearTimeout(timer);
  }, []);
  const { data } = useQuery({
    queryKey: ['/uptime', chunk],
    queryFn: () => request<UptimeList>('GET', '/uptime', { query: { monitors: chunk } }),
    meta: { follows: ['outage'] },
    // Otherwise each row that comes into sight would ask again.
    staleTime: UPTIME_MS,
    refetchInterval: UPTIME_MS,
    enabled: hasStayed,
  });
  return percent(data?.items.find((item) => item.name === name)?.[period].ratio ?? null);
}

export default function Monitors(): ReactElement {
  const [search, setSearch] = useFilter('search');
  const [standing, setStanding] = useFilter<MonitorStanding>('state');
  const wanted = useSettled(search.trim().slice(0, 200));
  const list = useList<MonitorLine>('/overview/monitors', {
    query: { standing, search: wanted, limit: PAGE },
    follows: ['monitor'],
  });
  const counts = useApi<MonitorCounts>('/overview/monitors/counts', { follows: ['monitor'] }).data;
  // One whose state changed between two pages is on both.
  const rows = useMemo(
    () => list.data && withChunks([...new Map(list.data.map((line) => [line.name, line])).values()]),
    [list.data],
  );
  const total = Object.values(counts ?? {}).reduce((sum, some) => sum + some, 0);
  const states = Object.entries(counts ?? {})
    .filter(([state, some]) => some > 0 || state === standing)
    .map(([state, some]) => [state, <State key={state} is={state}>{`${number(some)} ${state}`}</State>] as const);
  const empty =
    wanted || standing ? (
      <Empty title="No monitor matches." />
    ) : (
      <Empty title="No monitors yet">
        A monitor checks a site, a port, a DNS name or a certificate. Make one here, or save its file with{' '}
        <code>midwatch apply</code>
      </Empty>
    );
  return (
    <Page
      title="Monitors"
      actions={
        <LinkButton needs="admin" kind="primary" to="/new/monitor">
          New monitor
        </LinkButton>
      }
    >
      {(total > 0 || search || standing) && (
        <div className="filters monitor-filters">
          <TextField
            label="Search"
            bare
            type="search"
            placeholder="Search names and targets"
            value={search}
            onChange={setSearch}
          />
          <Choices
            label="State"
            options={{ '': `All ${number(total)}`, ...Object.fromEntries(states) }}
            value={standing}
            onChange={setStanding}
          />
        </div>
      )}
      <Loaded from={{ ...list, data: rows }}>
        {(found) => (
          <Table
            label="Monitors"
            rows={found}
            columns={COLUMNS}
            keyOf={({ name }) => name}
            empty={empty}
            more={list.more}
          />
        )}
      </Loaded>
      {list.more && <NearEnd key={list.data?.length} then={list.more} />}
    </Page>
  );
}

/** Calls `then` once, when the page is scrolled to within a few screens of it. */
function NearEnd({ then }: { then: () => void }): ReactElement {
  const place = useRef<HTMLDivElement>(null);
  const [call] = useState(() => then);
  useEffect(() => {
    const observer = new IntersectionObserver(
      (entries) => entries.some(({ isIntersecting }) => isIntersecting) && call(),
      { rootMargin: '400%' },
    );
    observer.observe(place.current as HTMLDivElement);
    return () => observer.disconnect();
  }, [call]);
  return <div ref={place} />;
}
