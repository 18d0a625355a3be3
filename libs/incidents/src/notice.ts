import { NO_IDS, type Fact, type NoticeBody, type StreamKind } from '#libs/contracts';

export interface OpenNotice {
  phase: 'waiting' | 'sending';
  subject: string;
  channel: string;
  body: NoticeBody;
  /** When to send it or, while it is being sent, when to stop expecting the outcome. */
  due_at: string;
  attempt: number;
  uncertain: number;
  traceparent: string;
}

export type NoticeState = OpenNotice | { phase: 'absent' } | { phase: 'done' };

function evolve(state: NoticeState, event: Fact): NoticeState {
  if (event.type === 'notice.queued') {
    const { subject, time: due_at, traceparent } = event;
    const { channel, kind, text, incident } = event.data;
    return {
      phase: 'waiting',
      subject,
      channel,
      body: { kind, text, incident },
      due_at,
      attempt: 0,
      uncertain: 0,
      traceparent,
    };
  }
  if (!('body' in state)) return { phase: 'done' };
  if (event.type === 'notice.attempted') {
    return { ...state, phase: 'sending', attempt: event.data.attempt, due_at: event.data.deadline };
  }
  if (event.type === 'notice.settled' && event.data.retry_at !== null) {
    const uncertain = state.uncertain + (event.data.outcome === 'uncertain' ? 1 : 0);
    return { ...state, phase: 'waiting', due_at: event.data.retry_at, uncertain };
  }
  return { phase: 'done' };
}

export const noticeStream: StreamKind<NoticeState> = {
  name: 'notice',
  initial: { phase: 'absent' },
  idsOf: (event) => ('notice_id' in event.data ? [event.data.notice_id] : NO_IDS),
  evolve,
  dueAt: (state) => ('body' in state ? state.due_at : null),
};
