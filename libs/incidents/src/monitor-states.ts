import { NO_IDS, derivedId, type LoggedEvent, type NewEvent, type Read, type StreamKind } from '#libs/contracts';
import { queueForLog } from './queue';
import { planRecheck } from './rechecks';
import type { Surroundings } from './routing';
import { readMonitor } from './subject';
import { labelled } from './wording';

/** The time of a monitor's newest change to each state that got a log notice. */
export const remarkedStream: StreamKind<{ degraded?: string; unknown?: string }> = {
  name: 'remarked',
  initial: {},
  idsOf: (event) => (event.type === 'monitor.remarked' ? [event.subject] : NO_IDS),
  evolve: (times, { type, data }) =>
    type === 'monitor.remarked' ? { ...times, [data.state]: data.changed_at } : times,
};

interface AnnounceState {
  event: LoggedEvent<'monitor.state_changed'>;
  surroundings: Surroundings;
}

/** Degraded and unknown are log notices. However a monitor flaps, each is said once in the time of a page's repeat. */
export function announceState(read: Read, { event, surroundings }: AnnounceState, now: Date): NewEvent[] {
  const { subject, time, position, data } = event;
  const { state, reason, excused } = data;
  // An outage that lasts through a pause, or a time with no evidence, shows again only in this way.
  if (state === 'failing') return planRecheck(read, subject, position, now);
  if (state === 'healthy' || excused || readMonitor(read, subject)?.paused !== false) return [];
  const last = read(remarkedStream, subject)[state];
  if (last !== undefined && Date.parse(time) - Date.parse(last) < surroundings.repeatMs) return [];

  const text = labelled({ AGENT: subject, STATE: state, SYMPT: reason, FIRST: `midwatch check ${subject}` });
  const body = { kind: 'log', text, incident: null } as const;
  const draft = { notice_id: derivedId('ntc', event.type, position, time), subject, body };
  return [
    { type: 'monitor.remarked', subject, data: { monitor: subject, state, changed_at: time } },
    ...queueForLog(read, draft, surroundings, now),
  ];
}
