import {
  derivedId,
  type LoggedEvent,
  type NewEvent,
  type NoticeBody,
  type Read,
  type RunnerDefinition,
  type Settings,
} from '#libs/contracts';
import { readSettings, runbookStream } from '#libs/runs';
import { noticeStream } from './notice';
import { incidentText, oneLine, resolvedText } from './wording';

export interface AnnounceIncident {
  event: LoggedEvent<'incident.opened' | 'incident.paged' | 'incident.resolved'>;
  lastGood: Date | undefined;
  /** The base of links while `public_url` is not set. */
  gatewayUrl: string;
}

/** The defined channel that gets a runner's pages or its log notices. Without one, they go to the owner. */
export function channelFor(
  route: 'page' | 'log',
  definition: RunnerDefinition | undefined,
  settings: Settings,
): string | undefined {
  const name = route === 'page' ? (definition?.alerts.page ?? definition?.owner) : definition?.alerts.log;
  return name !== undefined && Object.hasOwn(settings.channels ?? {}, name) ? name : undefined;
}

export function announceIncident(read: Read, { event, lastGood, gatewayUrl }: AnnounceIncident, now: Date): NewEvent[] {
  const { incident } = event.data;
  const route = incident.paged ? 'page' : 'log';
  const definition = read(runbookStream, incident.subject)?.definition;
  const baseUrl = readSettings(read).public_url ?? gatewayUrl;
  const body: NoticeBody =
    event.type === 'incident.resolved'
      ? { kind: 'resolved', text: resolvedText(incident, event.data.by), incident }
      : { kind: route, text: incidentText(incident, { definition, baseUrl, lastGood, now }), incident };
  return queueNotice(read, derivedId('ntc', incident.incident_id, body.kind), incident.subject, route, body);
}

export function announceDeadLetter(read: Read, { subject, data }: LoggedEvent<'dead_letter.recorded'>): NewEvent[] {
  const origin =
    data.kind === 'item'
      ? `RUN   ${data.run_id}`
      : data.kind === 'message'
        ? `EVENT ${data.position}, which the ${data.service} could not handle`
        : `NOTICE ${data.notice_id}`;
  const text = [`DEAD LETTER ${data.dead_letter_id}`, `AGENT ${subject}`, origin, `SYMPT ${oneLine(data.reason)}`].join(
    '\n',
  );
  return queueNotice(read, derivedId('ntc', data.dead_letter_id), subject, 'log', {
    kind: 'log',
    text,
    incident: null,
  });
}

function queueNotice(
  read: Read,
  notice_id: string,
  subject: string,
  route: 'page' | 'log',
  body: NoticeBody,
): NewEvent[] {
  if (read(noticeStream, notice_id).phase !== 'absent') return [];
  const channel = channelFor(route, read(runbookStream, subject)?.definition, readSettings(read));
  if (channel === undefined) return [capture(read, notice_id, subject, body)];
  return [{ type: 'notice.queued', subject, data: { notice_id, channel, ...body } }];
}

/** Mail to the owner, which the local outbox keeps. */
export function capture(read: Read, notice_id: string, subject: string, body: NoticeBody): NewEvent {
  return { type: 'notice.captured', subject, data: { notice_id, to: readSettings(read).owner_email ?? null, ...body } };
}
