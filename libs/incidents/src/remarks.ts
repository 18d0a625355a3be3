// Notices that belong to no incident.
import { derivedId, type LoggedEvent, type NewEvent, type Read } from '#libs/contracts';
import { readSettings } from '#libs/runs';
import { spending } from './causes';
import { noticeStream } from './notice';
import { queueForLog, queueNotice, type Draft } from './queue';
import { baseUrlOf, digestChannel, type Surroundings } from './routing';
import { labelled } from './wording';

export const REMARKS = [
  'budget.warned',
  'meter.warned',
  'credential.expiring',
  'downtime.noticed',
  'ping.puzzled',
  'dead_letter.recorded',
  'dead_letter.renotified',
  'digest.composed',
  'outputs.held',
  'output.failed',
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
  // An item that is reported dead again is no new letter.
  if (event.type === 'dead_letter.recorded' && event.data.kind === 'item' && event.data.drains) return [];
  const notice_id = noticeIdOf(event);
  if (event.type === 'digest.composed') {
    const body = { kind: 'digest', text: event.data.text, incident: null } as const;
    return queueNotice(read, { notice_id, subject, body }, digestChannel(readSettings(read), now), surroundings, now);
  }
  const text = labelled(linesOf(event, baseUrlOf(readSettings(read), surroundings.gatewayUrl)));
  const draft: Draft = { notice_id, subject, body: { kind: 'log', text, incident: null } };
  if (event.type === 'dead_letter.recorded' && event.data.kind === 'notice') draft.letter = 'announces';
  return queueForLog(read, draft, surroundings, now);
}

function noticeIdOf({ type, position, time, data }: Remark): string {
  // However many of a run's writes to one target fail, they are one notice.
  if (type === 'output.failed') return derivedId('ntc', type, data.run_id ?? data.output_id, data.target, data.status);
  return derivedId('ntc', type, position, time);
}

function linesOf(
  event: Exclude<Remark, { type: 'dead_letter.renotified' | 'digest.composed' }>,
  baseUrl: string,
): Record<string, string | null> {
  const AGENT = event.subject;
  switch (event.type) {
    case 'budget.warned':
      return { AGENT, CLASS: 'budget', RUN: event.data.run_id, SYMPT: spending(event.data) };
    case 'meter.warned':
      return { AGENT, CLASS: 'budget', RUN: event.data.run_id, SYMPT: event.data.warning };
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
    case 'outputs.held': {
      const { run_id, count, titles } = event.data;
      const REVIEW = `${count} ${count === 1 ? 'output waits' : 'outputs wait'} for approval: ${titles.join('; ')}`;
      return { REVIEW, AGENT, RUN: run_id, FIRST: 'midwatch outputs', LOG: `${baseUrl}/review` };
    }
    case 'output.failed': {
      const { run_id, target, title, status, reason } = event.data;
      return {
        OUTPUT: `${status === 'failed' ? 'was not' : 'may not have been'} written to ${target}: ${title}`,
        AGENT,
        RUN: run_id,
        SYMPT: reason,
        FIRST: 'retry or reject it in the review',
        LOG: `${baseUrl}/review`,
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
        FIRST: 'midwatch dead-letters',
      };
    }
  }
}
