import type { ReactElement } from 'react';
import type { ItemStatus, KeptTarget, Output } from '#libs/contracts';
import { useChange } from '../../api/change';
import { useList } from '../../api/queries';
import { path, request } from '../../api/request';
import { useCan } from '../../api/session';
import { Choices } from '../../ui/choices';
import { Empty } from '../../ui/empty';
import { SelectField } from '../../ui/fields';
import { useFilter } from '../../ui/filter';
import { Loaded } from '../../ui/loaded';
import { State, words } from '../../ui/state';
import { Table, type Column } from '../../ui/table';
import { Time } from '../../ui/time';
import { toast } from '../../ui/toasts';
import { OUTPUT_EVENTS } from './events';
import { OUTPUT_COLUMNS } from './output';

const STATUSES: Record<ItemStatus, string> = {
  open: 'Open',
  in_progress: 'In progress',
  done: 'Done',
  dismissed: 'Dismissed',
};

const COLUMNS: Column<Output>[] = [
  OUTPUT_COLUMNS.title,
  OUTPUT_COLUMNS.source,
  { header: 'Added', width: 8.5, phone: 'hidden', cell: ({ applied_at }) => applied_at && <Time at={applied_at} /> },
  { header: 'Status', width: 10, phone: 'actions', cell: (item) => <Status item={item} /> },
];

function Status({ item: { output_id, title, item_status } }: { item: Output }): ReactElement {
  const change = useChange((item_status: ItemStatus) =>
    request('PUT', path`/outputs/${output_id}/item-status`, { body: { item_status } }),
  );
  const status = (change.isPending ? change.variables : item_status) ?? 'open';
  // An open item is no alarm, unlike an open incident.
  if (!useCan('operate')) return <State is={status === 'open' ? 'pending' : status}>{words(status)}</State>;
  return (
    <SelectField
      bare
      label={`Status of ${title}`}
      options={STATUSES}
      value={status}
      onChange={(next) => change.mutate(next, { onError: toast })}
    />
  );
}

export function Items({ name, target }: { name: string; target: KeptTarget }): ReactElement {
  const [item_status, setStatus] = useFilter<ItemStatus>('status');
  const list = useList<Output>('/outputs', {
    query: { target, status: 'applied', item_status },
    follows: OUTPUT_EVENTS,
  });
  const empty = item_status ? (
    <Empty title={`None is ${words(item_status)}.`} />
  ) : (
    <Empty title="Nothing here yet">
      Give a runner the output target <code>{target}</code>. What it stages lands here once it is approved.
    </Empty>
  );
  return (
    <>
      <Choices label="Status" options={{ '': 'All', ...STATUSES }} value={item_status} onChange={setStatus} />
      <Loaded from={list}>
        {(rows) => (
          <Table
            label={name}
            rows={rows}
            columns={COLUMNS}
            keyOf={({ output_id }) => output_id}
            empty={empty}
            more={list.more}
          />
        )}
      </Loaded>
    </>
  );
}
