import { useState, type ReactElement } from 'react';
import type { NewToken, Role, Token } from '#libs/contracts';
import { useList } from '../../api/queries';
import { path, request } from '../../api/request';
import { Action, DialogButton } from '../../ui/action';
import { Empty } from '../../ui/empty';
import { SelectField, TextField } from '../../ui/fields';
import { Loaded } from '../../ui/loaded';
import { Card } from '../../ui/page';
import { SmallForm } from '../../ui/small-form';
import { Table, type Column } from '../../ui/table';
import { Time } from '../../ui/time';
import { ShownOnce } from './shown-once';

const NAME = /^[A-Za-z0-9 _.@-]{0,63}$/;
const ROLES: Record<Role, string> = {
  read: 'read: looks, and changes nothing',
  trigger: 'trigger: also starts runs',
  operate: 'operate: also pauses, reviews, acknowledges',
  admin: 'admin: everything, so any command',
};

const COLUMNS: Column<Token>[] = [
  { header: 'Name', phone: 'title', cell: ({ name }) => <strong>{name}</strong> },
  { header: 'Role', width: 7, phone: 'aside', cell: ({ role }) => role },
  { header: 'Id', phone: 'hidden', cell: ({ token_id }) => <span className="mono">{token_id}</span> },
  { header: 'Made', width: 9, phone: 'labelled', cell: ({ created_at }) => <Time at={created_at} /> },
  {
    header: 'Actions',
    width: 7,
    phone: 'actions',
    cell: ({ token_id, name }) => (
      <Action
        needs="admin"
        kind="danger"
        small
        label={`Revoke ${name}`}
        confirm={{
          title: `Revoke ${name}?`,
          text: 'It stops working at once, and whoever logged in with it is logged out.',
        }}
        does={() => request('DELETE', path`/tokens/${token_id}`)}
        done="Revoked."
      >
        Revoke
      </Action>
    ),
  },
];

export function Tokens(): ReactElement {
  const list = useList<Token>('/tokens', { follows: ['token'], whole: true });
  const add = (
    <DialogButton needs="admin" small title="Add a token" form={(close) => <AddToken close={close} />}>
      Add a token
    </DialogButton>
  );
  const empty = (
    <Empty title="There is only the owner's token.">
      Add one for each person or program, so that the log says who did what.
    </Empty>
  );
  return (
    <Card title="Tokens" actions={add}>
      <Loaded from={list}>
        {(rows) => (
          <Table label="Tokens" rows={rows} columns={COLUMNS} keyOf={({ token_id }) => token_id} empty={empty} />
        )}
      </Loaded>
    </Card>
  );
}

function AddToken({ close }: { close: () => void }): ReactElement {
  const [name, setName] = useState('');
  const [role, setRole] = useState<Role>('read');
  const [made, setMade] = useState<NewToken>();
  if (made)
    return (
      <ShownOnce
        label="The token"
        advice="It works for the API, and for logging in here."
        secret={made.token}
        close={close}
      />
    );
  return (
    <SmallForm
      submit="Add"
      does={() => request<NewToken>('POST', '/tokens', { body: { role, name: name.trim() } })}
      then={setMade}
    >
      <TextField
        label="Name"
        required
        hint="What the log calls its holder."
        error={NAME.test(name.trim()) ? undefined : 'Use up to 63 letters, digits, spaces, dots, @, - and _.'}
        value={name}
        onChange={setName}
      />
      <SelectField label="Role" options={ROLES} value={role} onChange={setRole} />
    </SmallForm>
  );
}
