import { useState, type ReactElement } from 'react';
import { Link } from 'wouter';
import { OWNER_MAIL, type ChannelSummary, type ChannelTest, type Settings } from '#libs/contracts';
import { useApi, useList } from '../../api/queries';
import { path, request } from '../../api/request';
import { Action } from '../../ui/action';
import { Loaded } from '../../ui/loaded';
import { Card } from '../../ui/page';
import { State } from '../../ui/state';
import { Table, type Column } from '../../ui/table';
import { Verbatim } from '../../ui/text';

const EXAMPLE = `owner_email: you@example.org
channels:
  phone: { type: ntfy, topic: a-long-random-topic }`;

export function Channels(): ReactElement {
  const list = useList<ChannelSummary>('/channels', { follows: ['settings'] });
  const owner = useApi<Settings>('/settings', { follows: ['settings'] }).data?.owner_email;
  const [tests, setTests] = useState(new Map<string, ChannelTest>());
  const columns: Column<ChannelSummary>[] = [
    { header: 'Channel', width: 14, phone: 'title', cell: ({ name }) => <strong>{name}</strong> },
    {
      header: 'Type',
      width: 14,
      cell: ({ name, type }) => (name === OWNER_MAIL ? (owner ?? 'not set') : type),
    },
    {
      header: 'Delivery',
      phone: 'line',
      cell({ name, outbox_only }) {
        const test = tests.get(name);
        if (test) return <Tested test={test} />;
        return (
          outbox_only && (
            <Link to="/settings/outbox">
              <State is="warning">only reaches the outbox</State>
            </Link>
          )
        );
      },
    },
    {
      header: 'Actions',
      width: 15,
      phone: 'actions',
      cell: ({ name, outbox_only }) => (
        <>
          {name === OWNER_MAIL && tests.get(name)?.outcome === 'accepted' && (
            <Action
              needs="admin"
              small
              does={() => request('POST', '/mail/confirm')}
              done="Noted: mail reaches the owner."
            >
              It arrived
            </Action>
          )}
          {!outbox_only && (
            <Action
              needs="admin"
              small
              label={`Send a test to ${name}`}
              does={() => request<ChannelTest>('POST', path`/channels/${name}/test`)}
              then={(test) => setTests((before) => new Map(before).set(name, test))}
            >
              Send a test
            </Action>
          )}
        </>
      ),
    },
  ];
  return (
    <>
      <Card title="Channels">
        <Loaded from={list}>
          {(rows) => <Table label="Channels" rows={rows} columns={columns} keyOf={({ name }) => name} empty={null} />}
        </Loaded>
      </Card>
      <Card title="Adding a channel">
        <p className="faint">
          Channels are in <code>midwatch.yaml</code>. Save it with <code>midwatch apply</code>, and name the channel as
          a runner's or a monitor's page. Mail also needs <code>MAIL_PROVIDER</code>.
        </p>
        <Verbatim label="An example" value={EXAMPLE} />
      </Card>
    </>
  );
}

function Tested({ test: { outcome, detail } }: { test: ChannelTest }): ReactElement {
  return (
    <p role="status">
      <State is={outcome === 'rejected' ? 'failed' : outcome}>{`test ${outcome}`}</State>{' '}
      <span className="faint">{detail}</span>
    </p>
  );
}
