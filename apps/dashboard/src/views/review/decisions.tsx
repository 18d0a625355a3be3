import type { ReactElement } from 'react';
import type { Output } from '#libs/contracts';
import { request } from '../../api/request';
import { Action } from '../../ui/action';
import { count } from '../../ui/format';

/** The statuses in which an output waits for a person. */
export type WaitingStatus = 'held' | 'failed' | 'uncertain';

const VERBS = {
  approve: ['Approve', 'Approved'],
  reject: ['Reject', 'Rejected'],
  retry: ['Send again', 'Sending'],
} as const;

const MAY_REPEAT = {
  title: 'Send again?',
  text: 'The first try may have arrived. Look at the target first, or this may make a duplicate.',
};

interface Props {
  status: WaitingStatus;
  outputs: Pick<Output, 'output_id'>[];
  /** What the buttons act on, where there are many of them. */
  named?: string;
  primary?: boolean;
  then?: () => void;
}

/** The two things that a person can do with outputs that wait. Either happens to all of them, or to none. */
export function Decisions({ status, outputs, named, primary, then }: Props): ReactElement[] {
  const body = { output_ids: outputs.map(({ output_id }) => output_id) };
  return ([status === 'held' ? 'approve' : 'retry', 'reject'] as const).map((verb) => (
    <Action
      key={verb}
      needs="operate"
      small={!primary}
      kind={primary && verb !== 'reject' ? 'primary' : undefined}
      label={named && `${VERBS[verb][0]} ${named}`}
      disabled={outputs.length === 0}
      confirm={verb === 'retry' && status === 'uncertain' ? MAY_REPEAT : undefined}
      does={() => request('POST', `/outputs/${verb}`, { body })}
      done={`${VERBS[verb][1]} ${count(outputs.length, 'output')}.`}
      then={then}
    >
      {VERBS[verb][0]}
    </Action>
  ));
}
