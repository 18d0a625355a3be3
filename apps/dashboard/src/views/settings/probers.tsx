import type { ReactElement } from 'react';
import type { Prober, ProberPage } from '#libs/contracts';
import { useApi, useList } from '../../api/queries';
import { path, request } from '../../api/request';
import { Action, DialogButton } from '../../ui/action';
import { Empty } from '../../ui/empty';
import { count } from '../../ui/format';
import { Loaded } from '../../ui/loaded';
import { Card } from '../../ui/page';
import { State } from '../../ui/state';
import { Table, type Column } from '../../ui/table';
import { Time } from '../../ui/time';
import { AddProber } from './add-prober';
import { ExternalCheckCard } from './external-check';

/** Contact is not an event. */
const CONTACT = { follows: ['prober'], everyMs: 10_000 };

const STANDINGS = [
  ['silent', 'silent'],
  ['waiting', 'not enrolled'],
  ['ok', 'in contact'],
  ['revoked', 'revoked'],
] as const;

function rankOf({ status, in_contact }: Prober): 0 | 1 | 2 | 3 {
  if (status === 'revoked') return 3;
  return in_contact ? 2 : status === 'created' ? 1 : 0;
}

const COLUMNS: Column<Prober>[] = [
  { header: 'Network', phone: 'title', cell: ({ network_label }) => <strong>{network_label}</strong> },
  {
    header: 'Status',
    width: 10,
    phone: 'aside',
    cell: (prober) => <State is={STANDINGS[rankOf(prober)][0]}>{STANDINGS[rankOf(prober)][1]}</State>,
  },
  { header: 'Prober', cell: ({ prober_id }) => <span className="mono">{prober_id}</span> },
  {
    header: 'Last contact',
    width: 9,
    phone: 'labelled',
    cell: ({ last_contact_at }) => last_contact_at && <Time at={last_contact_at} />,
  },
  {
    header: 'Actions',
    width: 7,
    phone: 'actions',
    cell: ({ prober_id, network_label, status }) =>
      status !== 'revoked' &&
      prober_id !== 'local' && (
        <Action
          needs="admin"
          kind="danger"
          small
          label={`Revoke ${prober_id}`}
          confirm={{
            title: `Revoke the prober on ${network_label}?`,
            text: 'Its key stops working for good, and monitors that use it lose that evidence. What it reported is kept.',
          }}
          does={() => request('DELETE', path`/probers/${prober_id}`)}
          done="Revoked."
        >
          Revoke
        </Action>
      ),
  },
];

export function Probers(): ReactElement {
  const list = useList<Prober>('/probers', { ...CONTACT, whole: true });
  const vantages = useApi<ProberPage>('/probers', { ...CONTACT, query: { limit: 1 } }).data?.vantages;
  const add = (
    <DialogButton needs="admin" small title="Add a prober" form={(close) => <AddProber close={close} />}>
      Add a prober
    </DialogButton>
  );
  return (
    <>
      <Card title="Probers" actions={add}>
        {vantages && (
          <p className="faint">
            {count(vantages.length, 'vantage')} in contact{vantages.length > 0 && `: ${vantages.join(', ')}`}.
            {vantages.length < 2 &&
              ' A prober on another network can tell your outage from your own connection failing.'}
          </p>
        )}
        <Loaded from={list}>
          {(rows) => (
            <Table
              label="Probers"
              rows={rows.toSorted((a, b) => rankOf(a) - rankOf(b))}
              columns={COLUMNS}
              keyOf={({ prober_id }) => prober_id}
              empty={
                <Empty title="No probers yet.">
                  An admin adds one here, and starts it with the key that it is given.
                </Empty>
              }
            />
          )}
        </Loaded>
      </Card>
      <ExternalCheckCard />
    </>
  );
}
