import { useState, type ReactElement } from 'react';
import type { Secret } from '#libs/contracts';
import { useList } from '../../api/queries';
import { path, request } from '../../api/request';
import { Action, DialogButton } from '../../ui/action';
import { Empty } from '../../ui/empty';
import { TextField } from '../../ui/fields';
import { Loaded } from '../../ui/loaded';
import { Card } from '../../ui/page';
import { SmallForm } from '../../ui/small-form';
import { Table, type Column } from '../../ui/table';
import { Time } from '../../ui/time';
import { Named } from '../shared/links';

const COLUMNS: Column<Secret>[] = [
  {
    header: 'Name',
    phone: 'title',
    cell: ({ name }) => (
      <Named title={name.startsWith('MIDWATCH_MOVED_') ? 'Moved out of a definition, which may still use it' : null}>
        <span className="mono">{name}</span>
      </Named>
    ),
  },
  { header: 'Set', width: 9, phone: 'labelled', cell: ({ updated_at }) => <Time at={updated_at} /> },
  {
    header: 'Actions',
    width: 12,
    phone: 'actions',
    cell: ({ name }) => (
      <>
        <DialogButton
          needs="admin"
          small
          label={`Replace ${name}`}
          title={`Replace ${name}`}
          form={(close) => <SetSecret known={name} close={close} />}
        >
          Replace
        </DialogButton>
        <Action
          needs="admin"
          kind="danger"
          small
          label={`Remove ${name}`}
          confirm={{
            title: `Remove ${name}?`,
            text: 'Its value cannot be brought back, and whatever uses it will fail.',
          }}
          does={() => request('DELETE', path`/secrets/${name}`)}
          done="Removed."
        >
          Remove
        </Action>
      </>
    ),
  },
];

export function Secrets(): ReactElement {
  const list = useList<Secret>('/secrets', { follows: ['secret', 'settings', 'runner.saved'], whole: true });
  const add = (
    <DialogButton needs="admin" small title="Add a secret" form={(close) => <SetSecret close={close} />}>
      Add a secret
    </DialogButton>
  );
  const empty = (
    <Empty title="No secrets yet.">
      Add a key or a password here, and refer to it by its name. Its value is never shown again.
    </Empty>
  );
  return (
    <Card title="Secrets" actions={add}>
      <Loaded from={list}>
        {(rows) => <Table label="Secrets" rows={rows} columns={COLUMNS} keyOf={({ name }) => name} empty={empty} />}
      </Loaded>
    </Card>
  );
}

function SetSecret({ known, close }: { known?: string; close: () => void }): ReactElement {
  const [name, setName] = useState(known ?? '');
  const [value, setValue] = useState('');
  return (
    <SmallForm
      submit="Save"
      does={() => request('PUT', path`/secrets/${name.trim()}`, { body: { value } })}
      done="Saved."
      then={close}
    >
      {!known && (
        <TextField
          label="Name"
          code
          required
          placeholder="LEDGER_TOKEN"
          hint="A secret that has this name is replaced."
          value={name}
          onChange={setName}
        />
      )}
      <TextField
        label="Value"
        type="password"
        autoComplete="off"
        required
        hint={
          <>
            For one of several lines, use <code>midwatch secrets set</code>.
          </>
        }
        value={value}
        onChange={setValue}
      />
    </SmallForm>
  );
}
