import { NO_IDS, type OutboxItem } from '#libs/contracts';
import type { Projection } from '../projection';

export const outbox: Projection<OutboxItem> = {
  name: 'outbox',
  initial: null,
  idsOf: (event) => (event.type === 'notice.captured' ? [event.data.notice_id] : NO_IDS),
  evolve(item, event) {
    if (event.type !== 'notice.captured') return item;
    const { notice_id, kind, to, text, incident } = event.data;
    const subject = `[${kind}] ${event.subject}${incident ? `: ${incident.class}` : ''}`;
    return { notice_id, kind, to, subject, text, incident, captured_at: event.time };
  },
};
