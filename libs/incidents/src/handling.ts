import { OWNER_MAIL, type Handling, type Read } from '#libs/contracts';
import { readSettings } from '#libs/runs';
import { entryOf } from './entries';
import { readIncident } from './incident';
import { onCall } from './rotation';
import { endsInOutbox, pagedName, pageRoute } from './routing';
import { readSubject } from './subject';

export function handlingOf(read: Read, incident_id: string, hasMail: boolean, now: Date): Handling {
  const state = readIncident(read, incident_id);
  const { incident, verdict, snoozed_until } = state;
  const settings = readSettings(read);
  const subject = readSubject(read, verdict.via ?? incident.subject);
  const [channel = null] = pageRoute(settings, subject, now).channels;
  const named = pagedName(settings, subject);
  const rotation = Object.entries(settings.rotations ?? {}).find(([name]) => name === named);
  const isSnoozed = incident.status === 'open' && snoozed_until !== null && new Date(snoozed_until) > now;
  return {
    pages: channel ?? OWNER_MAIL,
    outbox_only: endsInOutbox(settings, channel, hasMail),
    rotation: rotation ? onCall(...rotation, now) : null,
    snoozed_until: isSnoozed ? snoozed_until : null,
    entry: incident.paged ? entryOf(read, state) : null,
  };
}
