import type { ReactElement } from 'react';
import { useParams } from 'wouter';
import type { Monitor, MonitorSilence } from '#libs/contracts';
import { useApi } from '../../api/queries';
import { path } from '../../api/request';
import { LinkButton } from '../../ui/action';
import { Callout } from '../../ui/callout';
import { count, duration } from '../../ui/format';
import { Loaded } from '../../ui/loaded';
import { Card, Page } from '../../ui/page';
import { State } from '../../ui/state';
import { Tabs } from '../../ui/tabs';
import { Facts } from '../../ui/text';
import { Time } from '../../ui/time';
import { OpenIncidents } from '../shared/open-incidents';
import { Revisions } from '../shared/revisions';
import { SavedWarnings } from '../shared/saved-warnings';
import { Silence } from '../shared/silence';
import { Slots } from './slots';
import { CheckNow, PauseSwitch } from './switches';
import { LatencyCard, UptimeCard } from './trends';
import { targetOf } from './wording';
import './monitors.css';

const TONES = { failing: 'bad', degraded: 'warn', unknown: 'idle' } as const;

export default function MonitorView(): ReactElement {
  const { name, tab } = useParams<{ name: string; tab?: string }>();
  const route = path`/monitors/${name}`;
  const answer = useApi<Monitor>(route, { follows: ['monitor'], subject: name });
  const silence = useApi<MonitorSilence>(`${route}/silence`, {
    follows: ['monitor.silenced'],
    subject: name,
    everyMs: 60_000,
  }).data;
  const monitor = answer.data;
  const actions = monitor && (
    <>
      {!monitor.paused && <CheckNow monitor={monitor} />}
      <PauseSwitch name={name} paused={monitor.paused} />
      <Silence name={name} route={route} />
      <LinkButton needs="admin" to={`${route}/edit`}>
        Edit
      </LinkButton>
    </>
  );
  return (
    <Page
      title={name}
      back={{ to: '/monitors', name: 'Monitors' }}
      badge={monitor && <State is={monitor.paused ? 'paused' : monitor.state} />}
      about={monitor && [monitor.title, targetOf(monitor.definition)].filter(Boolean).join(' · ')}
      actions={actions}
    >
      <Loaded from={answer}>
        {(monitor) => (
          <>
            {!monitor.paused && monitor.state !== 'healthy' && (
              <Callout tone={TONES[monitor.state]}>
                <span className="capital">{monitor.state}</span> since <Time at={monitor.since} exact />:{' '}
                {monitor.reason}
              </Callout>
            )}
            {silence?.until && (
              <Callout tone="idle">
                Its pages are held until <Time at={silence.until} exact />.
              </Callout>
            )}
            <OpenIncidents subject={name} />
            <SavedWarnings />
            <Tabs label="Parts of the monitor" tabs={{ [route]: 'Activity', [`${route}/revisions`]: 'Revisions' }} />
            {tab === 'revisions' ? (
              <Revisions name={name} route={route} />
            ) : (
              <>
                <Slots monitor={monitor} />
                <div className="columns">
                  <UptimeCard monitor={monitor} />
                  <LatencyCard monitor={monitor} />
                </div>
                <About monitor={monitor} />
              </>
            )}
          </>
        )}
      </Loaded>
    </Page>
  );
}

function About({ monitor: { definition, probes, file } }: { monitor: Monitor }): ReactElement {
  const { interval, timeout, retries, confirm, recover, production, quorum, alerts, owner } = definition;
  const canaries = [...new Set(probes.flatMap(({ canary_url }) => canary_url ?? []))];
  return (
    <Card title="Definition">
      <Facts
        of={{
          Interval: duration(interval),
          Timeout: duration(timeout),
          Retries: retries,
          'Fails after': count(confirm, 'slot'),
          'Recovers after': count(recover, 'slot'),
          Quorum: !production && count(quorum ?? 1, 'probe'),
          Pages: alerts.page ?? owner ?? 'the default channel',
          'Status page': definition.public ? 'shown' : 'not shown',
        }}
      />
      {canaries.length > 0 && (
        <p className="faint">When the target fails, its canary is fetched: {canaries.join(', ')}</p>
      )}
      {file && <p className="faint">It comes from {file}</p>}
    </Card>
  );
}
