import { NO_IDS, type EventData, type Fact, type NoticeBody, type StreamKind } from '#libs/contracts';

export interface OpenNotice extends Pick<EventData['notice.queued'], 'channel' | 'letter' | 'watch' | 'batch_id'> {
  phase: 'waiting' | 'sending';
  subject: string;
  body: NoticeBody;
  queued_at: string;
  /** When to send it or, while it is being sent, when to stop expecting the outcome. */
  due_at: string;
  attempt: number;
  uncertain: number;
  /** What the channel said to the newest try. */
  detail: string;
  traceparent: string;
}

type NoticeState =
  | OpenNotice
  | { phase: 'absent' }
  | { phase: 'batched'; batch_id: string; subject: string; body: NoticeBody }
  | { phase: 'done'; outcome: string; detail: string };

export function isPending(notice: NoticeState): notice is OpenNotice {
  return notice.phase === 'waiting' || notice.phase === 'sending';
}

/** It was given up on, and its channel has not certainly got it. */
export function isUndelivered(notice: NoticeState): boolean {
  return notice.phase === 'done' && notice.outcome !== 'accepted';
}

function bodyOf({ kind, text, incident }: NoticeBody): NoticeBody {
  return { kind, text, incident };
}

function evolve(state: NoticeState, event: Fact): NoticeState {
  const { subject, time, traceparent } = event;
  switch (event.type) {
    case 'notice.queued': {
      const { channel, letter, watch, batch_id } = event.data;
      const tries = { queued_at: time, due_at: time, attempt: 0, uncertain: 0, detail: '' };
      return {
        phase: 'waiting',
        subject,
        channel,
        letter,
        watch,
        batch_id,
        body: bodyOf(event.data),
        ...tries,
        traceparent,
      };
    }
    case 'notice.batched':
      return { phase: 'batched', batch_id: event.data.batch_id, subject, body: bodyOf(event.data) };
    case 'notice.attempted':
      if (!isPending(state)) return state;
      return { ...state, phase: 'sending', attempt: event.data.attempt, due_at: event.data.deadline };
    case 'notice.settled': {
      const { outcome, detail, retry_at } = event.data;
      if (retry_at === null || !isPending(state)) return { phase: 'done', outcome, detail };
      const uncertain = state.uncertain + (outcome === 'uncertain' ? 1 : 0);
      return { ...state, phase: 'waiting', due_at: retry_at, uncertain, detail };
    }
    case 'notice.captured':
      return state.phase === 'done'
        ? { ...state, detail: `${state.detail}; it is in the local outbox` }
        : { phase: 'done', outcome: 'captured', detail: 'it is in the local outbox' };
    case 'notice.dropped':
      return { phase: 'done', outcome: 'dropped', detail: event.data.reason };
    default:
      return state;
  }
}

export const noticeStream: StreamKind<NoticeState> = {
  name: 'notice',
  initial: { phase: 'absent' },
  idsOf: (event) => ('notice_id' in event.data && event.type.startsWith('notice.') ? [event.data.notice_id] : NO_IDS),
  evolve,
  dueAt: (state) => (isPending(state) ? state.due_at : null),
};
