// The link in a page. Its signature is a secret, so it is made as the page is sent and is never in the log.
import { createHmac, timingSafeEqual } from 'node:crypto';
import type { NewEvent, NoticeBody, Read } from '#libs/contracts';
import { isBatchId, membersOf } from './batch';
import { acknowledgeIncident, snoozeIncident } from './by-hand';
import { incidentStream, type IncidentState } from './incident';
import type { OpenNotice } from './notice';

export const LINK_HOURS = 24;
const TOKEN = /^([\w.-]{1,120}\.\d{1,12})\.([0-9a-f]{32})$/;

function signature(secret: string, claim: string): string {
  return createHmac('sha256', secret).update(`acknowledge link ${claim}`).digest('hex').slice(0, 32);
}

/** Every try of a page has the same link, as a provider's idempotency key demands. */
export function withAckLink({ body, batch_id, queued_at }: OpenNotice, baseUrl: string, secret: string): NoticeBody {
  const target = body.incident?.incident_id ?? batch_id;
  if (body.kind !== 'page' || target === undefined) return body;
  const claim = `${target}.${Math.floor(Date.parse(queued_at) / 1000) + LINK_HOURS * 3600}`;
  return { ...body, text: `${body.text}\nACK   ${baseUrl}/ack/${claim}.${signature(secret, claim)}` };
}

/** The incident or the batch that a link was made for. Undefined if this installation did not make it. */
export function openAckLink(
  token: string,
  secret: string,
  now: Date,
): { target: string; expired: boolean } | undefined {
  const [, claim, signed] = TOKEN.exec(token) ?? [];
  if (!claim || !signed || !timingSafeEqual(Buffer.from(signed), Buffer.from(signature(secret, claim))))
    return undefined;
  const dot = claim.lastIndexOf('.');
  return { target: claim.slice(0, dot), expired: Number(claim.slice(dot + 1)) * 1000 <= now.getTime() };
}

export function linkedIncidents(read: Read, target: string): IncidentState[] {
  const ids = isBatchId(target)
    ? membersOf(read, target).flatMap(({ body }) => body.incident?.incident_id ?? [])
    : [target];
  return [...new Set(ids)].flatMap((id) => read(incidentStream, id) ?? []);
}

interface AnswerPage {
  target: string;
  answer: 'acknowledge' | 'snooze';
}

export function answerPage(read: Read, { target, answer }: AnswerPage, now: Date): NewEvent[] {
  const decide = answer === 'snooze' ? snoozeIncident : acknowledgeIncident;
  return linkedIncidents(read, target)
    .filter(({ incident }) => incident.status === 'open')
    .flatMap(({ incident }) => decide(read, { incident_id: incident.incident_id, by: 'the link in a page' }, now));
}
