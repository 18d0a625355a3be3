import {
  LIMITS,
  cut,
  type Incident,
  type IncidentClass,
  type LoggedEvent,
  type NewEvent,
  type Read,
  type Verdict,
} from '#libs/contracts';
import { isStopped, runbookStream } from '#libs/runs';
import { classOf, meaningOf, type Cause, type Relief, type Sign } from './causes';
import { blockingIncident, widen } from './dependencies';
import { holdOn } from './holds';
import { incidentId, isResolved, resolved, type IncidentState } from './incident';
import { pageOrLog } from './page-or-log';
import { liveIncidents, troubleStream, type Trouble } from './trouble';

/** The ways in which the runs of one loop fail. */
const LOOP_CLASSES: IncidentClass[] = ['model', 'tool', 'unknown', 'readiness'];

/** A failure opens an incident or joins the open one, and what clears its cause resolves it. */
export function judge(read: Read, event: Cause, now: Date): NewEvent[] {
  const meaning = meaningOf(event);
  if (!meaning) return [];
  const trouble = read(troubleStream, event.subject);
  if (trouble.cause >= event.position) return [];
  if ('how' in meaning) return relieve(read, event, trouble, meaning, now);
  return raise(read, event.subject, event.position, meaning, now);
}

/** A freeze or a kill outlasts the dependency's incident that it only logged behind, and then it pages. */
export function judgeDependants(read: Read, { data }: LoggedEvent<'incident.resolved'>, now: Date): NewEvent[] {
  return (data.incident.affected ?? []).flatMap((subject) =>
    liveIncidents(read, subject, ['state', 'kill_switch'])
      .filter((state) => !isResolved(state) && state.lasting && state.verdict.behind === data.incident.incident_id)
      .flatMap(({ verdict: { row }, incident: { symptom, run_id } }) =>
        // It moves no watermark: the subject's own earlier events may still be on their way.
        raise(read, subject, read(troubleStream, subject).cause, { row, symptom, run_id }, now),
      ),
  );
}

function relieve(read: Read, event: Cause, trouble: Trouble, { classes, how, success }: Relief, now: Date): NewEvent[] {
  const { subject, position: cause, time } = event;
  const streak = success || !classes ? 0 : trouble.streak;
  const stillSpent = trouble.spent_at !== undefined && trouble.spent_at >= time;
  const over = liveIncidents(read, subject, classes).filter(
    ({ lasting, incident }) => !(success && (lasting || (incident.class === 'budget' && stillSpent))),
  );
  const events = over
    .filter((state) => !isResolved(state))
    .map(({ incident }): NewEvent => {
      return { type: 'incident.resolved', subject, data: { incident: resolved(incident, now), how, cause, streak } };
    });
  const byHand = over.filter(isResolved).map(({ incident }) => incident.class);
  if (byHand.length === 0 && (events.length > 0 || streak === trouble.streak)) return events;
  return [...events, { type: 'incident.cleared', subject, data: { classes: byHand, cause, streak } }];
}

function raise(read: Read, subject: string, cause: number, sign: Sign, now: Date): NewEvent[] {
  const incidentClass = classOf(sign.row);
  const trouble = read(troubleStream, subject);
  const [live] = liveIncidents(read, subject, [incidentClass]);
  if (sign.echo && !live) return [];
  if (incidentClass !== 'dead_letters' && read(runbookStream, subject)?.removed) return [];
  if (incidentClass === 'productivity' && isStopped(read, subject)) return [];

  const open = live && !isResolved(live) ? live : undefined;
  const streak = trouble.streak + (sign.counts ? 1 : 0);
  // A freeze is news even to someone who was paged for a stale input.
  const settled = open?.verdict.page && !(open.verdict.row === 'stale_input' && sign.row === 'state');
  const verdict = settled ? open.verdict : verdictOn(read, subject, sign, streak, live, now);
  const raised = verdict.page && !settled;
  const seen = { run_id: sign.run_id, symptom: cut(sign.symptom, LIMITS.textChars) };
  const shown = sign.echo && live ? live.incident : seen;
  const incident: Incident = {
    incident_id: incidentId(subject, incidentClass, (trouble.classes[incidentClass]?.ordinal ?? 0) + 1),
    subject,
    class: incidentClass,
    status: 'open',
    paged: false,
    opened_at: now.toISOString(),
    resolved_at: null,
    ...open?.incident,
    symptom: shown.symptom,
    run_id: shown.run_id ?? open?.incident.run_id ?? null,
  };
  if (raised) incident.status = 'open';
  const pagesNow = raised && !incident.paged && !holdOn(read, incident, now);
  if (pagesNow) incident.paged = true;

  const data = { incident, verdict, seen, cause, streak, lasting: Boolean(sign.lasting ?? live?.lasting) };
  const events: NewEvent[] = open
    ? [{ type: 'incident.repeated', subject, data: raised ? { ...data, raised } : data }]
    : [{ type: 'incident.opened', subject, data }];
  if (open && pagesNow) events.push({ type: 'incident.paged', subject, data: { incident } });
  return [...events, ...widen(read, verdict.behind, subject)];
}

/** The table's verdict, unless someone has been paged for the same trouble already. */
function verdictOn(
  read: Read,
  subject: string,
  { row, counts, scheduled = false, slot }: Sign,
  streak: number,
  live: IncidentState | undefined,
  now: Date,
): Verdict {
  const incidentClass = classOf(row);
  const definition = read(runbookStream, subject)?.definition;
  const { paged_at } = read(troubleStream, subject).classes[incidentClass] ?? {};
  let verdict = pageOrLog({ row, scheduled, slot, streak: counts ? streak : 0, paged_at }, definition, now);
  if (!verdict.page && live && isResolved(live) && live.verdict.page && definition?.time_bounded !== false) {
    verdict = { ...live.verdict, rule: 'It had paged, and was resolved by hand while it was still true.' };
  }
  if (!verdict.page) return verdict;

  const sibling =
    LOOP_CLASSES.includes(incidentClass) &&
    row !== 'core_not_ready' &&
    liveIncidents(read, subject, ['state', ...LOOP_CLASSES]).find((other) => !isResolved(other) && other.verdict.page);
  if (sibling) {
    return {
      ...verdict,
      page: false,
      rule: `One broken loop is one page, and ${sibling.incident.incident_id} has it.`,
    };
  }
  const behind = blockingIncident(read, definition, incidentClass);
  if (behind === undefined) return verdict;
  return { ...verdict, page: false, behind, rule: `It only logs while ${behind}, which it depends on, is open.` };
}
