import type { ReactElement } from 'react';
import { useParams } from 'wouter';
import type { Runner, RunnerHealth } from '#libs/contracts';
import { useApi } from '../../api/queries';
import { path } from '../../api/request';
import { LinkButton } from '../../ui/action';
import { Callout } from '../../ui/callout';
import { dollars, duration } from '../../ui/format';
import { Loaded } from '../../ui/loaded';
import { Card, Page } from '../../ui/page';
import { State, words } from '../../ui/state';
import { Tabs } from '../../ui/tabs';
import { Facts, Verbatim } from '../../ui/text';
import { Time } from '../../ui/time';
import { OpenIncidents } from '../shared/open-incidents';
import { Revisions } from '../shared/revisions';
import { SavedWarnings } from '../shared/saved-warnings';
import { Silence } from '../shared/silence';
import { ChainGraph } from './chain-graph';
import { HealthLayers } from './health-layers';
import { History } from './history';
import { Kill, RunNow, Switch } from './switches';

export default function RunnerView(): ReactElement {
  const { name, tab } = useParams<{ name: string; tab?: string }>();
  const route = path`/runners/${name}`;
  const answer = useApi<Runner>(route, { follows: ['run'], subject: name });
  const health = useApi<RunnerHealth>(`${route}/health`, { follows: ['runner', 'check'], subject: name }).data;
  const runner = answer.data;
  const actions = runner && (
    <>
      <RunNow runner={runner} />
      <Switch runner={runner} />
      <Silence name={name} route={route} />
      <LinkButton needs="admin" to={`${route}/edit`}>
        Edit
      </LinkButton>
      <Kill runner={runner} />
    </>
  );
  return (
    <Page
      title={name}
      back={{ to: '/runners', name: 'Runners' }}
      badge={runner && <State is={runner.state} />}
      about={runner?.title}
      actions={actions}
    >
      <Loaded from={answer}>
        {(runner) => (
          <>
            {health?.killed && <Callout tone="bad">{`It is stopped until it is revived: ${health.killed}`}</Callout>}
            {health?.frozen && (
              <Callout tone="bad">{`Its runs and writes are frozen until someone mends its state and unfreezes it: ${health.frozen}`}</Callout>
            )}
            {health?.silenced_until && (
              <Callout tone="idle">
                Its pages are held until <Time at={health.silenced_until} exact />.
              </Callout>
            )}
            <OpenIncidents subject={name} />
            <SavedWarnings />
            <Tabs label="Parts of the runner" tabs={{ [route]: 'Activity', [`${route}/revisions`]: 'Revisions' }} />
            {tab === 'revisions' ? (
              <Revisions name={name} route={route} />
            ) : (
              <>
                <div className="columns">
                  {health && <HealthLayers runner={runner} failures={health.failures} />}
                  <About runner={runner} />
                </div>
                <ChainGraph runner={runner} />
                <History runner={runner} />
              </>
            )}
          </>
        )}
      </Loaded>
    </Page>
  );
}

function About({ runner: { definition, next_slot, ping_url, file } }: { runner: Runner }): ReactElement {
  const {
    schedule,
    timezone,
    period,
    entrypoint,
    skill,
    builtin,
    model,
    owner,
    budget,
    outputs,
    autonomy = 'semi_auto',
  } = definition;
  return (
    <Card title="Definition">
      <Facts
        of={{
          Schedule: schedule ? `${schedule}, ${timezone}` : period && `every ${duration(period)}`,
          Next: next_slot && <Time at={next_slot} />,
          Skill: skill,
          Model: model,
          'Built-in': builtin && words(builtin),
          Owner: owner,
          'Time limit': !definition.external && duration(definition.max_runtime_seconds),
          'Budget a day': budget?.per_day_usd !== undefined && dollars(budget.per_day_usd),
          Outputs:
            outputs &&
            `${outputs.map(({ target }) => words(target)).join(', ')}; ${autonomy === 'automatic' ? 'applied at once' : 'held for review'}`,
        }}
      />
      {entrypoint && <Verbatim label="Command" value={entrypoint} />}
      {ping_url && <Verbatim label="Ping URL" value={`curl -fsS ${ping_url}`} />}
      {file && <p className="faint">It comes from {file}</p>}
    </Card>
  );
}
