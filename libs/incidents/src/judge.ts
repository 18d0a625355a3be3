import type { FailureClass, Incident, LoggedEvent, NewEvent, Read } from '#libs/contracts';
import { readRevision } from '#libs/runs';
import { incidentKey, incidentStream, resolution, type IncidentState } from './incident';
import { mustPage } from './page-or-log';

type Completion = LoggedEvent<'runner.completed'>;

const CLASSES: FailureClass[] = ['state', 'model', 'tool', 'unknown'];

/** A failed run opens an incident or joins the open one. A success resolves those of its runner. */
export function judgeRun(read: Read, completion: Completion, now: Date): NewEvent[] {
  const { subject, position: cause, data } = completion;
  const states = CLASSES.map((failureClass) => read(incidentStream, incidentKey(subject, failureClass)));
  if (states.some((state) => state.cause >= cause)) return [];
  if (data.status === 'succeeded')
    return states.flatMap(({ open }) => (open ? [resolution(open, { cause }, now)] : []));
  if (data.failure_class === null) return [];

  const streak = states.reduce((sum, state) => sum + state.failures, 1);
  const failure = { class: data.failure_class, scheduled: data.slot !== null, streak };
  const state = states[CLASSES.indexOf(failure.class)] as IncidentState;
  // One broken loop is one page, though its runs fail in several ways. A state error is always news.
  const pagedAlready = failure.class !== 'state' && states.some(({ open }) => open?.paged);
  const pages = !pagedAlready && mustPage(failure, readRevision(read, data), now);
  const evidence = { symptom: data.error || data.status, run_id: data.run_id };

  if (!state.open) {
    const incident: Incident = {
      incident_id: `${incidentKey(subject, failure.class)}.${state.ordinal + 1}`,
      subject,
      class: failure.class,
      status: 'open',
      paged: pages,
      ...evidence,
      opened_at: now.toISOString(),
      resolved_at: null,
    };
    return [{ type: 'incident.opened', subject, data: { incident, cause } }];
  }
  const incident = { ...state.open, ...evidence };
  const repeated: NewEvent = { type: 'incident.repeated', subject, data: { incident, cause } };
  if (!pages || incident.paged) return [repeated];
  return [repeated, { type: 'incident.paged', subject, data: { incident: { ...incident, paged: true } } }];
}
