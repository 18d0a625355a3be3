import type { ReactElement } from 'react';
import { Link } from 'wouter';
import type { Why } from '#libs/contracts';
import { Callout } from '../../ui/callout';
import { Card } from '../../ui/page';
import { State } from '../../ui/state';
import { Table, type Column } from '../../ui/table';
import { Facts, Prose } from '../../ui/text';
import { Time } from '../../ui/time';

const yesOrNo = (answer: boolean): string => (answer ? 'Yes' : 'No');

export function Verdict({ why: { incident, rule, answers, held_by } }: { why: Why }): ReactElement {
  return (
    <Card title={incident.paged ? 'Why it paged' : 'Why it has not paged'}>
      <p className="sentence">
        <Prose>{rule}</Prose>
      </p>
      {held_by && <Callout tone="idle">Its page is held by {held_by}.</Callout>}
      <Facts
        of={{
          'Loop stopped': yesOrNo(answers.loop_stopped),
          'Someone waiting': yesOrNo(answers.someone_waiting),
          'Recovers by itself': yesOrNo(answers.recovers_by_itself),
        }}
      />
    </Card>
  );
}

const NOTICES: Column<Why['notices'][number]>[] = [
  {
    header: 'Notice',
    phone: 'title',
    cell: ({ kind, channel, detail }) => (
      <>
        {kind} to {channel ?? 'owner_email'}
        {detail && <small className="clamp faint">{detail}</small>}
      </>
    ),
  },
  {
    header: 'Outcome',
    width: 7.5,
    phone: 'aside',
    cell: ({ outcome }) =>
      outcome === 'captured' ? (
        <Link to="/settings/outbox">
          <State is="warning">in the outbox</State>
        </Link>
      ) : (
        // A channel's rejection is a failure, unlike a person's.
        <State is={outcome === 'rejected' ? 'failed' : outcome}>{outcome}</State>
      ),
  },
  { header: 'When', width: 8.5, numeric: true, cell: ({ at }) => <Time at={at} /> },
];

export function Notices({ notices }: Pick<Why, 'notices'>): ReactElement {
  return (
    <Card title="Notices">
      <Table
        label="Notices"
        rows={notices.toReversed()}
        columns={NOTICES}
        keyOf={({ notice_id }) => notice_id}
        empty={<p className="faint">Nobody has been told.</p>}
      />
    </Card>
  );
}
