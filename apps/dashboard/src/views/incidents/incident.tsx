import type { ReactElement } from 'react';
import { Link, useParams } from 'wouter';
import type { Handling, Incident, Why } from '#libs/contracts';
import { useApi } from '../../api/queries';
import { path, request } from '../../api/request';
import { Action, DialogButton } from '../../ui/action';
import { Callout } from '../../ui/callout';
import { duration, secondsBetween } from '../../ui/format';
import { Loaded } from '../../ui/loaded';
import { Card, Page } from '../../ui/page';
import { State, words } from '../../ui/state';
import { Facts } from '../../ui/text';
import { Time } from '../../ui/time';
import { Acknowledge, CLASS_NAMES } from '../shared/incident-table';
import { RunLink, SubjectLink } from '../shared/links';
import { Entry } from './entry';
import { Moments } from './moments';
import { Notices, Verdict } from './verdict';
import './incident.css';

const SNOOZES = { '30 minutes': 1800, '1 hour': 3600, '4 hours': 4 * 3600, '1 day': 86_400 };

export default function IncidentView(): ReactElement {
  const { id } = useParams<{ id: string }>();
  const route = path`/incidents/${id}`;
  const why = useApi<Why>(`${route}/why`, { follows: ['incident', 'notice'] });
  const handling = useApi<Handling>(`${route}/handling`, { follows: ['incident', 'settings'], everyMs: 60_000 }).data;
  const incident = why.data?.incident;
  return (
    <Page
      title={incident ? `${incident.subject}: ${CLASS_NAMES[incident.class]}` : 'Incident'}
      back={{ to: '/incidents', name: 'Incidents' }}
      badge={incident && <State is={incident.status} />}
      actions={incident && incident.status !== 'resolved' && <Answers incident={incident} route={route} />}
    >
      <Loaded from={why}>
        {(why) => (
          <>
            {handling?.snoozed_until && (
              <Callout tone="idle">
                It is snoozed, and pages again after <Time at={handling.snoozed_until} exact />.
              </Callout>
            )}
            <Symptom why={why} handling={handling} />
            <div className="columns">
              <div className="stack">
                {handling?.entry && <Entry entry={handling.entry} />}
                <Verdict why={why} />
              </div>
              <div className="stack">
                <Moments route={route} />
                <Notices notices={why.notices} />
              </div>
            </div>
          </>
        )}
      </Loaded>
    </Page>
  );
}

function Answers({ incident, route }: { incident: Incident; route: string }): ReactElement {
  const snoozes = (close: () => void): ReactElement => (
    <>
      <p>It stays unacknowledged, and pages again afterwards.</p>
      <div className="row">
        {Object.entries(SNOOZES).map(([length, seconds]) => (
          <Action
            key={length}
            needs="operate"
            does={() => request('POST', `${route}/snooze`, { body: { seconds } })}
            done={`Snoozed for ${length}.`}
            then={close}
          >
            {length}
          </Action>
        ))}
      </div>
    </>
  );
  return (
    <>
      <Acknowledge incident={incident} />
      {incident.status === 'open' && (
        <DialogButton needs="operate" title="Snooze" form={snoozes}>
          Snooze
        </DialogButton>
      )}
      <Action
        needs="operate"
        confirm={{
          title: 'Resolve it by hand?',
          text: 'It resolves by itself once its cause clears. If the cause is still there, the next failure opens a new incident.',
        }}
        does={() => request('POST', `${route}/resolve`)}
        done="Resolved."
      >
        Resolve
      </Action>
    </>
  );
}

function Symptom({ why: { incident, prompt_change }, handling }: { why: Why; handling?: Handling }): ReactElement {
  const { symptom, run_id, opened_at, resolved_at, dependency, affected } = incident;
  const call = resolved_at === null ? handling : undefined;
  return (
    <Card title="Symptom">
      <p className="lines symptom">{symptom}</p>
      {prompt_change && (
        <Callout tone="warn">
          Its prompt changed after the last success, from <code>{prompt_change.from}</code> to{' '}
          <code>{prompt_change.to}</code>.
        </Callout>
      )}
      <Facts
        of={{
          Subject: <SubjectLink of={incident} />,
          'Newest run': run_id && <RunLink id={run_id} />,
          'Not ready': dependency && words(dependency),
          Opened: <Time at={opened_at} exact={resolved_at !== null} />,
          Lasted: resolved_at && duration(secondsBetween(opened_at, resolved_at)),
          'On call': call && (
            <>
              {call.pages}
              {call.rotation && <span className="faint">, for {call.rotation.rotation}</span>}
            </>
          ),
          'Hands over': call?.rotation?.until && <Time at={call.rotation.until} exact />,
          'Escalates to': call?.rotation?.escalates_to.join(', ') || null,
        }}
      />
      {affected && <p className="faint">These depend on it, and only log meanwhile: {affected.join(', ')}</p>}
      {call?.outbox_only && (
        <Callout tone="warn">
          Its pages reach only the <Link to="/settings/outbox">outbox</Link>, which wakes nobody. Give it a{' '}
          <Link to="/settings/channels">channel</Link>.
        </Callout>
      )}
    </Card>
  );
}
