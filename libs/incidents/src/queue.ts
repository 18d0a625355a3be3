import type { EventData, NewEvent, NoticeBody, Read } from '#libs/contracts';
import { readSettings } from '#libs/runs';
import { queueOrBatch } from './batch';
import { noticeStream } from './notice';
import { channelNamed, endsInOutbox, routeTo, traitsOf, type Surroundings } from './routing';
import { readSubject } from './subject';

export interface Draft extends Pick<EventData['notice.queued'], 'notice_id' | 'letter' | 'watch'> {
  subject: string;
  body: NoticeBody;
}

/** Puts a notice on its way to a channel, once. */
export function queueNotice(
  read: Read,
  draft: Draft,
  channel: string | null,
  { hasMail, groupMs }: Surroundings,
  now: Date,
): NewEvent[] {
  const { notice_id, subject, body, letter, watch } = draft;
  if (read(noticeStream, notice_id).phase !== 'absent') return [];
  const settings = readSettings(read);
  if (endsInOutbox(settings, channel, hasMail)) return [capture(read, draft, channel)];
  const data = { notice_id, channel, letter, watch, ...body };
  if (body.kind === 'digest' || watch || !traitsOf(settings, channel).groups)
    return [{ type: 'notice.queued', subject, data }];
  return [queueOrBatch(read, subject, data, groupMs, now)];
}

/** Where a subject's log notices go. Undefined, for one that names no log channel, is the outbox. */
export function logChannel(read: Read, subject: string, now: Date): string | null | undefined {
  const definition = readSubject(read, subject);
  if (definition && definition.alerts.log === undefined) return undefined;
  return routeTo(readSettings(read), definition?.alerts.log, now).channels[0];
}

export function queueForLog(read: Read, draft: Draft, surroundings: Surroundings, now: Date): NewEvent[] {
  const channel = logChannel(read, draft.subject, now);
  if (channel !== undefined) return queueNotice(read, draft, channel, surroundings, now);
  return read(noticeStream, draft.notice_id).phase === 'absent' ? [capture(read, draft, null)] : [];
}

/** Keeps a notice in the local outbox, addressed as its mail would be. */
export function capture(read: Read, { notice_id, subject, body }: Draft, name: string | null): NewEvent {
  const settings = readSettings(read);
  const channel = channelNamed(settings, name);
  const to = channel?.type === 'email' ? [channel.to].flat().join(', ') : (settings.owner_email ?? null);
  return { type: 'notice.captured', subject, data: { notice_id, to, ...body } };
}
