import type { ReactElement } from 'react';
import type { QueuedEvent } from '#libs/contracts';
import { request } from '../../api/request';
import { Action } from '../../ui/action';

/** The events that change the queue. */
export const QUEUE_EVENTS = ['event.', 'run', 'insight.', 'work_item.', 'content_'];
/** An event that starts nothing goes from pending to done with no event to say so. */
export const PENDING_MS = 10_000;

export function Retry({
  event: { position, type, status },
  small,
}: {
  event: QueuedEvent;
  small?: boolean;
}): ReactElement | null {
  if (status !== 'failed') return null;
  return (
    <Action
      needs="operate"
      kind={small ? undefined : 'primary'}
      small={small}
      label={`Retry ${type}`}
      does={() => request('POST', `/queue/${position}/retry`)}
      done="Its failed runs have started again."
    >
      Retry
    </Action>
  );
}
