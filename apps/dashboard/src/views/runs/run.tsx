import { ThumbsDown, ThumbsUp } from 'lucide-react';
import type { ReactElement } from 'react';
import { Link, useLocation, useParams } from 'wouter';
import type { Attempt, OutputSummary, Run, RunInput, Triggered } from '#libs/contracts';
import { useApi } from '../../api/queries';
import { path, request } from '../../api/request';
import { Action } from '../../ui/action';
import { Callout } from '../../ui/callout';
import { dollars, duration, number, secondsBetween } from '../../ui/format';
import { Loaded } from '../../ui/loaded';
import { Card, Page } from '../../ui/page';
import { lookOf, State, words } from '../../ui/state';
import { Table, type Column } from '../../ui/table';
import { Facts } from '../../ui/text';
import { Time, useClock } from '../../ui/time';
import { OUTPUT_EVENTS } from '../review/events';
import { OpenIncidents } from '../shared/open-incidents';
import { LiveOutput } from './live-output';
import { TranscriptCard } from './transcript';

const HEARTBEAT_MS = 2000;
const FOLLOWS = ['run', 'attempt', ...OUTPUT_EVENTS];

const ATTEMPTS: Column<Attempt>[] = [
  { header: 'Attempt', width: 7, phone: 'title', cell: ({ number }) => `Attempt ${number}` },
  { header: 'Status', width: 8, phone: 'aside', cell: ({ status }) => <State is={status} /> },
  { header: 'Error', phone: 'line', cell: ({ error }) => error && <span className="clamp">{error}</span> },
  { header: 'Started', width: 9, cell: ({ started_at }) => <Time at={started_at} exact /> },
  { header: 'Exit code', width: 6, numeric: true, phone: 'labelled', cell: ({ exit_code }) => exit_code },
];

const OUTPUTS: Column<OutputSummary>[] = [
  {
    header: 'Title',
    phone: 'title',
    cell: ({ output_id, title }) => <Link to={path`/review?output=${output_id}`}>{title}</Link>,
  },
  { header: 'Status', width: 8, phone: 'aside', cell: ({ status }) => <State is={status} /> },
  { header: 'Target', width: 11, cell: ({ target }) => words(target) },
  { header: 'Note', cell: ({ reason, decided_by }) => reason ?? (decided_by && `by ${decided_by}`) },
];

export default function RunView(): ReactElement {
  const { id } = useParams<{ id: string }>();
  const route = path`/runners/runs/${id}`;
  const answer = useApi<Run>(route, { follows: FOLLOWS });
  const run = answer.data;
  // A heartbeat is no event.
  useApi<Run>(route, { follows: FOLLOWS, everyMs: run?.status === 'running' ? HEARTBEAT_MS : undefined });
  return (
    <Page
      title={run ? `Run of ${run.runner}` : 'Run'}
      back={run && { to: path`/runners/${run.runner}`, name: run.runner }}
      badge={run && <State is={run.status} />}
      about={<span className="mono">{id}</span>}
      actions={run && <RunActions run={run} route={route} />}
    >
      <Loaded from={answer}>
        {(run) => (
          <>
            {run.error && (
              <Callout tone={lookOf(run.status).tone === 'idle' ? 'idle' : 'bad'}>
                <span className="lines">{run.error}</span>
              </Callout>
            )}
            {run.status !== 'succeeded' && <OpenIncidents subject={run.runner} />}
            <Card title="Summary">
              {run.summary && <p className="lines">{run.summary}</p>}
              <RunFacts run={run} />
            </Card>
            {run.outputs.length > 0 && (
              <Card title="Outputs">
                <Table
                  label="Outputs"
                  rows={run.outputs}
                  columns={OUTPUTS}
                  keyOf={({ output_id }) => output_id}
                  empty={null}
                />
              </Card>
            )}
            {run.started_at && <LiveOutput route={route} />}
            {run.started_at && <TranscriptCard route={route} isOver={run.ended_at !== null} />}
            {run.attempts.length > 0 && (
              <Card title="Attempts">
                <Table
                  label="Attempts"
                  rows={run.attempts}
                  columns={ATTEMPTS}
                  keyOf={({ number }) => number}
                  empty={null}
                />
              </Card>
            )}
          </>
        )}
      </Loaded>
    </Page>
  );
}

function RunFacts({ run }: { run: Run }): ReactElement {
  const { started_at, ended_at, event_position, heartbeat } = run;
  const took = useClock((now) => started_at !== null && duration(secondsBetween(started_at, ended_at ?? now)));
  const trigger = words(run.trigger) + (run.dry_run ? ', dry run' : '');
  return (
    <Facts
      of={{
        Started: <Time at={started_at ?? run.queued_at} exact />,
        Duration: took,
        Trigger: event_position === undefined ? trigger : <Link to={path`/events/${event_position}`}>{trigger}</Link>,
        Produced: number(run.produced),
        Tokens: number(run.tokens),
        Cost: dollars(run.cost_usd),
        'Failure class': run.failure_class,
        'Prompt version': run.prompt_version?.slice(0, 16),
        'Tools used': run.tools_used.length > 0 && run.tools_used.join(', '),
        Heartbeat: heartbeat && (
          <>
            {heartbeat.note}{' '}
            <span className="faint">
              <Time at={heartbeat.at} />
            </span>
          </>
        ),
      }}
    />
  );
}

function RunActions({ run, route }: { run: Run; route: string }): ReactElement {
  const [, navigate] = useLocation();
  const again = async (): Promise<Triggered> => {
    const { input } = await request<RunInput>('GET', `${route}/input`);
    return request('POST', '/runners/trigger', {
      body: { runner_id: run.runner, input: input ?? undefined, dry_run: run.dry_run },
    });
  };
  if (run.ended_at === null) {
    return (
      <Action
        needs="operate"
        kind="danger"
        does={() => request('POST', `${route}/cancel`)}
        done="It was asked to stop."
      >
        Cancel
      </Action>
    );
  }
  return (
    <>
      {(['up', 'down'] as const).map((rating) => (
        <Action
          key={rating}
          needs="operate"
          label={`Rate ${rating}`}
          pressed={run.rating === rating}
          does={() => request('PUT', `${route}/rating`, { body: { rating: run.rating === rating ? null : rating } })}
        >
          {rating === 'up' ? <ThumbsUp aria-hidden /> : <ThumbsDown aria-hidden />}
        </Action>
      ))}
      {run.trigger !== 'ping' && (
        <Action needs="trigger" does={again} then={({ run_id }) => navigate(path`/runs/${run_id}`)}>
          Run again
        </Action>
      )}
    </>
  );
}
