import { LIMITS, cut, type Incident, type NewEvent, type Read, type Verdict } from '#libs/contracts';
import { isStopped, runbookStream } from '#libs/runs';
import { meaningsOf, type Cause, type Relief, type Sign } from './causes';
import { holdOn } from './holds';
import { inTurn } from './in-turn';
import { incidentId, incidentStream, isResolved, resolved, type IncidentState } from './incident';
import { unlessMuted, widen } from './muting';
import { pageOrLog } from './page-or-log';
import { readMonitor } from './subject';
import { classOf, trackOf } from './tracks';
import { liveIncidents, nextOrdinal, troubleStream } from './trouble';

/** A failure opens an incident or joins the open one, and what clears its cause resolves it. */
export function judge(read: Read, event: Cause, now: Date): NewEvent[] {
  const meanings = meaningsOf(event);
  if (meanings.length === 0 || read(troubleStream, event.subject).cause >= event.position) return [];
  return inTurn(read, meanings, now, (ahead, meaning) =>
    'how' in meaning ? relieve(ahead, event, meaning, now) : raise(ahead, event.subject, event.position, meaning, now),
  );
}

function relieve(read: Read, event: Cause, { tracks, row, outage, how, success }: Relief, now: Date): NewEvent[] {
  const { subject, position: cause, time } = event;
  const trouble = read(troubleStream, subject);
  const streak = success || !tracks ? 0 : trouble.streak;
  const stillSpent = trouble.spent_at !== undefined && trouble.spent_at >= time;
  const over = liveIncidents(read, subject, tracks).filter(({ lasting, incident, verdict }) => {
    if (row !== undefined) return verdict.row === row && !lasting;
    if (outage !== undefined) return incident.outage === outage;
    return !(success && (lasting || (incident.class === 'budget' && stillSpent)));
  });
  const events = over
    .filter((state) => !isResolved(state))
    .map(({ incident }): NewEvent => {
      return { type: 'incident.resolved', subject, data: { incident: resolved(incident, now), how, cause, streak } };
    });
  const byHand = over.filter(isResolved).map(({ incident, verdict }) => trackOf(verdict.row, incident.dependency));
  if (byHand.length === 0 && (events.length > 0 || streak === trouble.streak)) return events;
  return [...events, { type: 'incident.cleared', subject, data: { classes: byHand, cause, streak } }];
}

export function raise(read: Read, subject: string, cause: number, sign: Sign, now: Date): NewEvent[] {
  const incidentClass = classOf(sign.row);
  const trouble = read(troubleStream, subject);
  const [live] = liveIncidents(read, subject, [trackOf(sign.row, sign.dependency)]);
  if ((sign.echo && !live) || isExempt(read, subject, sign)) return [];

  const open = live && !isResolved(live) ? live : undefined;
  const streak = trouble.streak + (sign.counts ? 1 : 0);
  // A freeze is news even to someone who was paged for a stale input.
  const settled =
    open?.verdict.page && !sign.unhurried && !(open.verdict.row === 'stale_input' && sign.row === 'state');
  const verdict = settled ? open.verdict : verdictOn(read, subject, sign, streak, live, now);
  const seen = { run_id: sign.run_id, symptom: cut(sign.symptom, LIMITS.textChars) };
  const shown = sign.echo && live ? live.incident : seen;
  const incident: Incident = {
    incident_id: incidentId(subject, incidentClass, nextOrdinal(trouble, incidentClass)),
    subject,
    class: incidentClass,
    status: 'open',
    paged: false,
    opened_at: now.toISOString(),
    resolved_at: null,
    ...open?.incident,
    symptom: shown.symptom,
    run_id: shown.run_id ?? open?.incident.run_id ?? null,
    dependency: sign.dependency,
    outage: sign.outage,
  };
  const data = { incident, verdict, seen, cause, streak, lasting: Boolean(sign.lasting ?? live?.lasting) };
  return recorded(read, data, open !== undefined, verdict.page && !settled, now);
}

/** The events of a verdict. With `raised`, the incident pages from now on. */
export function recorded(
  read: Read,
  judged: NewEvent<'incident.opened'>['data'],
  isOpen: boolean,
  raised: boolean,
  now: Date,
): NewEvent[] {
  const incident: Incident = raised ? { ...judged.incident, status: 'open' } : judged.incident;
  const { subject } = incident;
  const pagesNow = raised && !incident.paged && !holdOn(read, incident, now);
  if (pagesNow) incident.paged = true;
  const data = { ...judged, incident };
  const events: NewEvent[] = isOpen
    ? [{ type: 'incident.repeated', subject, data: raised ? { ...data, raised } : data }]
    : [{ type: 'incident.opened', subject, data }];
  if (isOpen && pagesNow) events.push({ type: 'incident.paged', subject, data: { incident } });
  return [...events, ...widen(read, judged.verdict.behind, subject)];
}

function isExempt(read: Read, subject: string, { row }: Sign): boolean {
  const incidentClass = classOf(row);
  if (incidentClass === 'dead_letters' || incidentClass === 'disk') return false;
  if (incidentClass === 'monitor' || incidentClass === 'blind') return !readMonitor(read, subject);
  return read(runbookStream, subject)?.removed || (incidentClass === 'productivity' && isStopped(read, subject));
}

/** The table's verdict, unless someone has been paged for the same trouble already. */
function verdictOn(
  read: Read,
  subject: string,
  { row, dependency, counts, scheduled = false, slot, via, unhurried }: Sign,
  streak: number,
  live: IncidentState | undefined,
  now: Date,
): Verdict {
  const runbook = read(runbookStream, subject);
  const definition = runbook?.removed ? undefined : runbook?.definition;
  const { paged_at } = read(troubleStream, subject).classes[trackOf(row, dependency)] ?? {};
  const failure = { row, scheduled, slot, streak: counts ? streak : 0, paged_at, unhurried };
  const verdict = { ...pageOrLog(failure, definition, now), via };
  if (verdict.page) return unlessMuted(read, subject, verdict, now);
  if (!live || !verdict.answers.someone_waiting) return verdict;
  if (isResolved(live)) {
    const rule = 'It had paged, and was resolved by hand while it was still true.';
    return live.verdict.page ? unlessMuted(read, subject, { ...live.verdict, rule }, now) : verdict;
  }
  // A milder repeat does not take back a page that is only muted.
  const muter = live.verdict.beside ?? live.verdict.behind;
  return muter && read(incidentStream, muter)?.incident.status !== 'resolved' ? live.verdict : verdict;
}
