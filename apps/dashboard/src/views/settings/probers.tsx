import { useState, type ReactElement } from 'react';
import type { ExternalCheck, NewProber, Prober, ProberPage, Settings } from '#libs/contracts';
import { useApi, useList } from '../../api/queries';
import { path, request, ROOT } from '../../api/request';
import { useCan } from '../../api/session';
import { Action, DialogButton } from '../../ui/action';
import { Empty } from '../../ui/empty';
import { TextField } from '../../ui/fields';
import { count } from '../../ui/format';
import { Loaded } from '../../ui/loaded';
import { Card } from '../../ui/page';
import { SmallForm } from '../../ui/small-form';
import { State } from '../../ui/state';
import { Table, type Column } from '../../ui/table';
import { Time } from '../../ui/time';
import { ShownOnce } from './shown-once';

/** Contact is not an event. */
const CONTACT = { follows: ['prober'], everyMs: 10_000 };
const LABEL = /^[A-Za-z0-9][A-Za-z0-9 _.-]{0,62}$/;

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

function AddProber({ close }: { close: () => void }): ReactElement {
  const [typed, setTyped] = useState('');
  const [made, setMade] = useState<NewProber>();
  const publicUrl = useApi<Settings>('/settings').data?.public_url;
  const network_label = typed.trim();
  if (made) {
    const environment = [
      `MIDWATCH_CONTROL_ORIGIN=${(publicUrl ?? ROOT.href).replace(/\/+$/, '')}`,
      `MIDWATCH_PROBER_ID=${made.prober_id}`,
      `MIDWATCH_PROBER_KEY=${made.key}`,
      `MIDWATCH_NETWORK_LABEL="${made.network_label}"`,
    ];
    return (
      <ShownOnce
        label="Its environment"
        advice="Run `midwatch prober` on that network, with this environment."
        secret={environment.join('\n')}
        close={close}
      />
    );
  }
  return (
    <SmallForm
      submit="Add"
      does={() => request<NewProber>('POST', '/probers', { body: { network_label } })}
      then={setMade}
    >
      <TextField
        label="Network"
        required
        placeholder="cloud"
        hint="Probers with the same label count as one vantage."
        error={
          network_label && !LABEL.test(network_label)
            ? 'Use up to 63 letters, digits, spaces, dots, - and _.'
            : undefined
        }
        value={typed}
        onChange={setTyped}
      />
    </SmallForm>
  );
}

function ExternalCheckCard(): ReactElement {
  const saved = useApi<ExternalCheck>('/external-check', { follows: ['settings'] });
  const [typed, setTyped] = useState<string>();
  const isAdmin = useCan('admin');
  return (
    <Card title="External check">
      <p className="faint">
        The canary of each monitor that has one network and none of its own: a page on someone else's servers. A change
        reaches a monitor when that is next changed or resumed.
      </p>
      <Loaded from={saved}>
        {({ url }) =>
          isAdmin ? (
            <div className="form">
              <SmallForm
                submit="Save"
                does={() => request('POST', '/external-check', { body: { url: (typed ?? url).trim() } })}
                done="Saved."
                then={() => setTyped(undefined)}
              >
                <TextField
                  label="External check URL"
                  code
                  inputMode="url"
                  hint="Empty: such monitors are refused."
                  value={typed ?? url}
                  onChange={setTyped}
                />
              </SmallForm>
            </div>
          ) : (
            <p className="mono">{url || 'None'}</p>
          )
        }
      </Loaded>
    </Card>
  );
}
