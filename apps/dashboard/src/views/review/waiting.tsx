import { useState, type ReactElement } from 'react';
import type { Output } from '#libs/contracts';
import { useList } from '../../api/queries';
import { useCan } from '../../api/session';
import { Callout } from '../../ui/callout';
import { Empty } from '../../ui/empty';
import { CheckField } from '../../ui/fields';
import { number } from '../../ui/format';
import { Loaded } from '../../ui/loaded';
import { Card } from '../../ui/page';
import { words } from '../../ui/state';
import { Table, type Column } from '../../ui/table';
import { Time } from '../../ui/time';
import { Decisions, type WaitingStatus } from './decisions';
import { OUTPUT_EVENTS } from './events';
import { OUTPUT_COLUMNS } from './output';

/** As many as one request takes. */
const MOST_TOGETHER = 1000;
const TITLES = { held: 'Held', failed: 'Not written', uncertain: 'Perhaps not written' };

export function Waiting({ status }: { status: WaitingStatus }): ReactElement {
  const list = useList<Output>('/outputs', { query: { status }, follows: OUTPUT_EVENTS });
  const canDecide = useCan('operate');
  // Ids, so that an output which arrives after "Select all" is not approved unseen.
  const [ticked, setTicked] = useState(new Set<string>());
  const rows = list.data ?? [];
  const selected = rows.filter(({ output_id }) => ticked.has(output_id)).slice(0, MOST_TOGETHER);
  const all = rows.slice(0, MOST_TOGETHER);
  const tick = (id: string, isOn: boolean): void =>
    setTicked(new Set(isOn ? [...ticked, id] : [...ticked].filter((other) => other !== id)));

  const about: Column<Output>[] = [
    OUTPUT_COLUMNS.title,
    { header: 'Target', width: 10, cell: ({ target }) => words(target) },
    OUTPUT_COLUMNS.source,
    { header: 'Staged', width: 8.5, phone: 'hidden', cell: ({ staged_at }) => <Time at={staged_at} /> },
  ];
  const columns: Column<Output>[] = [
    {
      header: 'Selected',
      width: 2.75,
      phone: 'lead',
      cell: ({ output_id, title }) => (
        <CheckField
          bare
          label={`Select ${title}`}
          value={ticked.has(output_id)}
          onChange={(isOn) => tick(output_id, isOn)}
        />
      ),
    },
    ...about,
    {
      header: 'Actions',
      width: status === 'held' ? 11 : 12,
      phone: 'actions',
      cell: (output) => <Decisions status={status} outputs={[output]} named={output.title} />,
    },
  ];
  const together = canDecide && rows.length > 1 && (
    <>
      <CheckField
        label={selected.length > 0 ? `${number(selected.length)} selected` : 'Select all'}
        value={selected.length === all.length}
        onChange={(isOn) => setTicked(new Set(isOn ? all.map(({ output_id }) => output_id) : []))}
      />
      <Decisions status={status} outputs={selected} named="the selected" then={() => setTicked(new Set())} />
    </>
  );
  return (
    <Card title={TITLES[status]} actions={together}>
      {status === 'failed' && (
        <Callout tone="bad">
          These did not reach their targets. Mend the cause and send them again, or reject them.
        </Callout>
      )}
      {status === 'uncertain' && (
        <Callout tone="warn">
          No answer came, so these may have arrived. Reject those that did, and send the others again.
        </Callout>
      )}
      <Loaded from={list}>
        {() => (
          <Table
            label={TITLES[status]}
            rows={rows}
            columns={canDecide ? columns.slice(together ? 0 : 1) : about}
            keyOf={({ output_id }) => output_id}
            more={list.more}
            empty={
              <Empty title="Nothing waits for you.">
                Give a runner <code>outputs</code>, and what it stages is held here until someone approves it.
              </Empty>
            }
          />
        )}
      </Loaded>
    </Card>
  );
}
