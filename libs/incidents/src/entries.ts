// Every page starts a runbook entry. A person finishes it.
import { Refusal, type EntryRequest, type NewEvent, type Read, type RunbookEntry } from '#libs/contracts';
import type { ByHand } from './by-hand';
import { readIncident, type IncidentState } from './incident';
import { readSubject } from './subject';
import { firstCommand } from './wording';

export function entryOf(read: Read, { incident, fix, prevention }: IncidentState): RunbookEntry {
  const { incident_id, subject, opened_at, symptom } = incident;
  const check = firstCommand(incident, readSubject(read, subject));
  return { incident_id, subject, class: incident.class, opened_at, symptom, check, fix, prevention };
}

/** What is left out stays as it is, and what is empty is taken out. */
export function documentIncident(read: Read, { incident_id, by, ...given }: ByHand & EntryRequest): NewEvent[] {
  const state = readIncident(read, incident_id);
  if (!state.incident.paged) throw new Refusal('conflict', `${incident_id} has not paged, so it has no runbook entry.`);
  if (given.fix === undefined && given.prevention === undefined) {
    throw new Refusal('invalid', 'Give a fix, a prevention or both.');
  }
  const fix = (given.fix ?? state.fix)?.trim() || null;
  const prevention = (given.prevention ?? state.prevention)?.trim() || null;
  return [{ type: 'incident.documented', subject: state.incident.subject, data: { incident_id, fix, prevention, by } }];
}
