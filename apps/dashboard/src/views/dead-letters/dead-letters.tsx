import type { ReactElement } from 'react';
import type { DeadLetter, DeadLetterCounts } from '#libs/contracts';
import { useApi, useList } from '../../api/queries';
import { path, request } from '../../api/request';
import { Action, DialogButton } from '../../ui/action';
import { Callout } from '../../ui/callout';
import { Empty } from '../../ui/empty';
import { count, duration, number, secondsBetween } from '../../ui/format';
import { Loaded } from '../../ui/loaded';
import { Card, Page } from '../../ui/page';
import { State } from '../../ui/state';
import { Table, type Column } from '../../ui/table';
import { Facts, Verbatim } from '../../ui/text';
import { Time, useClock } from '../../ui/time';
import { Named, RunnerLink } from '../shared/links';

const KINDS = {
  item: 'an item of a run',
  message: 'an event that a service could not handle',
  notice: 'a notice that was not delivered',
};

function Age({ of }: { of: DeadLetter }): string {
  return useClock((now) => duration(Math.max(secondsBetween(of.recorded_at, now), 1), 1));
}

const COLUMNS: Column<DeadLetter>[] = [
  {
    header: 'From',
    width: 11,
    phone: 'title',
    cell: ({ kind, subject }) =>
      kind === 'item' ? <RunnerLink name={subject} /> : <Named title={kind}>{subject}</Named>,
  },
  { header: 'Status', width: 7, phone: 'aside', cell: ({ status }) => <State is={status} /> },
  {
    header: 'Reason',
    phone: 'line',
    cell: ({ reason, parked_because, last_failure }) => (
      <>
        <span className="clamp">{reason}</span>
        {(parked_because ?? last_failure) && (
          <small className="clamp faint">
            {parked_because ? `Parked: ${parked_because}` : `Last drain: ${last_failure}`}
          </small>
        )}
      </>
    ),
  },
  { header: 'Age', width: 4, phone: 'labelled', cell: (letter) => <Age of={letter} /> },
  {
    header: 'Next drain',
    width: 7,
    phone: 'labelled',
    cell: ({ status, next_drain_at }) =>
      next_drain_at ? <Time at={next_drain_at} /> : status === 'parked' && 'by hand',
  },
  { header: 'Actions', width: 14.5, phone: 'actions', cell: (letter) => <Actions letter={letter} /> },
];

function Actions({ letter }: { letter: DeadLetter }): ReactElement {
  const { dead_letter_id, subject, status } = letter;
  const route = path`/dead-letters/${dead_letter_id}`;
  return (
    <>
      <DialogButton
        needs="read"
        small
        label={`Details of the letter from ${subject}`}
        title={`Dead letter from ${subject}`}
        form={() => <Details letter={letter} />}
      >
        Details
      </DialogButton>
      <Action
        needs="operate"
        small
        label={`Retry the letter from ${subject}`}
        disabled={status === 'draining'}
        does={() => request('POST', `${route}/retry`)}
        done="Its drain has started."
      >
        Retry
      </Action>
      <Action
        needs="operate"
        kind="danger"
        small
        label={`Discard the letter from ${subject}`}
        confirm={{ title: 'Discard this dead letter?', text: 'It is closed, and never tried again.' }}
        does={() => request('POST', `${route}/discard`)}
        done="Discarded."
      >
        Discard
      </Action>
    </>
  );
}

function Details({ letter }: { letter: DeadLetter }): ReactElement {
  const { dead_letter_id, kind, reason, recorded_at, drains, last_failure, parked_because, item } = letter;
  return (
    <>
      <p className="lines">{reason}</p>
      {parked_because && <Callout tone="warn">{`It is parked: ${parked_because}`}</Callout>}
      {last_failure && <Callout tone="bad">{`Its last drain failed: ${last_failure}`}</Callout>}
      {item !== undefined && <Verbatim label="Its item" value={item} />}
      <Facts
        of={{
          'It is': KINDS[kind],
          Recorded: <Time at={recorded_at} exact />,
          Tried: count(drains, 'time'),
          Id: dead_letter_id,
        }}
      />
    </>
  );
}

export default function DeadLetters(): ReactElement {
  const list = useList<DeadLetter>('/dead-letters', { follows: ['dead_letter'] });
  const counts = useApi<DeadLetterCounts>('/dead-letters/counts', { follows: ['dead_letter'] }).data;
  const oldest = list.data?.[0];
  return (
    <Page title="Dead letters" about="Work that failed and was set aside, oldest first.">
      {counts?.alarmed && (
        <Callout tone="bad">
          The queue is over its `max_depth` or its `max_age`. Retry or discard what does not drain.
        </Callout>
      )}
      {counts && oldest && (
        <Card title="Queue">
          <Facts
            of={{
              Depth: number(counts.depth),
              Oldest: <Age of={oldest} />,
              Draining: counts.draining > 0 && number(counts.draining),
            }}
          />
        </Card>
      )}
      <Loaded from={list}>
        {(rows) => (
          <Table
            label="Dead letters"
            rows={rows}
            columns={COLUMNS}
            keyOf={({ dead_letter_id }) => dead_letter_id}
            more={list.more}
            empty={
              <Empty title="Nothing is set aside">
                A job sets an item aside with a <code>dead_letter</code> line in its report. Notices that no channel
                took come here too.
              </Empty>
            }
          />
        )}
      </Loaded>
    </Page>
  );
}
