import type { ReactElement } from 'react';
import { useParams } from 'wouter';
import type { QueuedEventDetail, StartedRun } from '#libs/contracts';
import { useApi } from '../../api/queries';
import { path } from '../../api/request';
import { Empty } from '../../ui/empty';
import { Loaded } from '../../ui/loaded';
import { Card, Page } from '../../ui/page';
import { State } from '../../ui/state';
import { Table, type Column } from '../../ui/table';
import { Facts, Verbatim } from '../../ui/text';
import { Time } from '../../ui/time';
import { RunLink, RunnerLink } from '../shared/links';
import { PENDING_MS, QUEUE_EVENTS, Retry } from './queue';

const RUNS: Column<StartedRun>[] = [
  { header: 'Runner', phone: 'title', cell: ({ runner }) => <RunnerLink name={runner} /> },
  { header: 'Status', width: 8, phone: 'aside', cell: ({ status }) => <State is={status} /> },
  { header: 'Run', width: 8, cell: ({ run_id }) => <RunLink id={run_id} /> },
  { header: 'By', width: 5, phone: 'labelled', cell: ({ trigger }) => trigger },
];

export default function EventView(): ReactElement {
  const { position } = useParams<{ position: string }>();
  const answer = useApi<QueuedEventDetail>(path`/queue/${position}`, { follows: QUEUE_EVENTS, everyMs: PENDING_MS });
  const event = answer.data;
  return (
    <Page
      title={event?.type ?? 'Event'}
      back={{ to: '/events', name: 'Events' }}
      badge={event && <State is={event.status} />}
      actions={event?.status === 'failed' && <Retry event={event} />}
    >
      <Loaded from={answer}>
        {({ type, status, subject, time, retries, runs, data }) => (
          <div className="columns">
            <Card title="Runs it started">
              <Table
                label="Runs it started"
                rows={runs}
                columns={RUNS}
                keyOf={({ run_id }) => run_id}
                empty={
                  status === 'pending' ? (
                    <Empty title="It has not been matched yet." />
                  ) : (
                    <Empty title="No runner was listening.">
                      To act on the next one, give a runner <code>{`on: [{ event: ${type} }]`}</code>
                    </Empty>
                  )
                }
              />
            </Card>
            <Card title="Payload">
              <Facts
                of={{
                  Subject: subject,
                  When: <Time at={time} exact />,
                  Position: position,
                  Retries: retries > 0 && retries,
                }}
              />
              <Verbatim label="Its data" value={data} />
            </Card>
          </div>
        )}
      </Loaded>
    </Page>
  );
}
