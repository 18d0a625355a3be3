// What people do to incidents.
import { Refusal, type NewEvent, type Read, type SnoozeRequest } from '#libs/contracts';
import { isResolved, readIncident, resolved } from './incident';

export const SNOOZE_HOURS = 4;

export interface ByHand {
  incident_id: string;
  by: string;
}

export function acknowledgeIncident(read: Read, { incident_id, by }: ByHand): NewEvent[] {
  const { incident } = readIncident(read, incident_id);
  if (incident.status === 'resolved') throw new Refusal('conflict', `${incident_id} is resolved already.`);
  if (incident.status === 'acknowledged') return [];
  const data = { incident: { ...incident, status: 'acknowledged' }, by } as const;
  return [{ type: 'incident.acknowledged', subject: incident.subject, data }];
}

/** It stays unacknowledged, so it pages again afterwards. */
export function snoozeIncident(
  read: Read,
  { incident_id, by, seconds = SNOOZE_HOURS * 3600 }: ByHand & SnoozeRequest,
  now: Date,
): NewEvent[] {
  const { incident } = readIncident(read, incident_id);
  if (incident.status !== 'open') {
    throw new Refusal('conflict', `${incident_id} is ${incident.status} already, so it has no page to hold.`);
  }
  const until = new Date(now.getTime() + seconds * 1000).toISOString();
  return [{ type: 'incident.snoozed', subject: incident.subject, data: { incident, by, until } }];
}

export function resolveIncident(read: Read, { incident_id, by }: ByHand, now: Date): NewEvent[] {
  const state = readIncident(read, incident_id);
  if (isResolved(state)) return [];
  const { incident } = state;
  return [{ type: 'incident.resolved', subject: incident.subject, data: { incident: resolved(incident, now), by } }];
}
