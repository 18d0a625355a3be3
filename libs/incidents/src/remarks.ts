// Notices that belong to no incident.
import { derivedId, type LoggedEvent, type NewEvent, type Read } from '#libs/contracts';
import { spending } from './causes';
import { noticeStream } from './notice';
import { queueForLog, queueNotice, type Draft } from './queue';
import type { Surroundings } from './routing';
import { labelled } from './wording';

export const REMARKS = [
  'budget.warned',
  'credential.expiring',
  'downtime.noticed',
  'ping.puzzled',
  'dead_letter.recorded',
  'dead_letter.renotified',
  'digest.composed',
] as const;

export type Remark = LoggedEvent<(typeof REMARKS)[number]>;

export function announceRemark(
  read: Read,
  { event, surroundings }: { event: Remark; surroundings: Surroundings },
  now: Date,
): NewEvent[] {
  const { subject } = event;
  if (event.type === 'dead_letter.renotified') {
    const { notice_id, channel, body } = event.data;
    if (read(noticeStream, notice_id).phase !== 'absent') return [];
    // It is queued even if its channel is gone, since only its outcome ends the drain.
    return [{ type: 'notice.queued', subject, data: { notice_id, channel, letter: 'drains', ...body } }];
  }
  // What a drain reports dead again is no new letter.
  if (event.type === 'dead_letter.recorded' && event.data.kind === 'item' && event.data.drains) return [];
  // An item that its own drain reports dead again is no new letter.
  if (event.type === 'dead_letter.recorded' && event.data.kind === 'item' && event.data.drains) return [];
  const notice_id = derivedId('ntc', event.type, event.position, event.time);
  if (event.type === 'digest.composed') {
    const body = { kind: 'digest', text: event.data.text, incident: null } as const;
    return queueNotice(read, { notice_id, subject, body }, null, surroundings, now);
  }
  const draft: Draft = { notice_id, subject, body: { kind: 'log', text: labelled(linesOf(event)), incident: null } };
  if (event.type === 'dead_letter.recorded' && event.data.kind === 'notice') draft.letter = 'announces';
  return queueForLog(read, draft, surroundings, now);
}

function linesOf(
  event: Exclude<Remark, { type: 'dead_letter.renotified' | 'digest.composed' }>,
): Record<string, string | null> {
  const AGENT = event.subject;
  switch (event.type) {
    case 'budget.warned':
      return { AGENT, CLASS: 'budget', RUN: event.data.run_id, SYMPT: spending(event.data) };
    case 'credential.expiring': {
      const { credential, expires, owner, rotate } = event.data;
      return {
        AGENT,
        CLASS: 'tool',
        SYMPT: `credential ${credential} expires on ${expires}`,
        OWNER: owner,
        FIRST: rotate,
      };
    }
    case 'downtime.noticed':
      return { AGENT, SYMPT: `Midwatch itself was down from ${event.data.from} until ${event.data.until}` };
    case 'ping.puzzled':
      return { AGENT, SYMPT: event.data.hint };
    case 'dead_letter.recorded': {
      const { data } = event;
      return {
        'DEAD LETTER': data.dead_letter_id,
        AGENT,
        RUN: data.kind === 'item' ? data.run_id : null,
        EVENT: data.kind === 'message' ? `${data.position}, which the ${data.service} could not handle` : null,
        NOTICE: data.kind === 'notice' ? `${data.notice_id}, for ${data.channel ?? 'owner_email'}` : null,
        SYMPT: data.reason,
      };
    }
  }
}
