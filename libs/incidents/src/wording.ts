import { cut, type Incident, type NoticeBody } from '#libs/contracts';
import type { Subject } from './subject';

const LINE_CHARS = 300;
const DAY_MS = 86_400_000;
const NAMES_LISTED = 4;
const MEMBERS_LISTED = 8;
const MEMBER_CHARS = 120;

interface Setting {
  definition: Subject | undefined;
  baseUrl: string;
  lastGood: Date | undefined;
  /** The incident whose runbook entry may help. */
  entry?: { incident: Incident; fix: string | null } | null;
  /** What has resolved it already. */
  ending?: string | null;
  now: Date;
}

/** Users' text on one line, so that it can never pass for another field. */
export function oneLine(text: string): string {
  return cut(text.replace(/[\p{Cc}\s]+/gu, ' ').trim(), LINE_CHARS);
}

/** A line for each label that has a value. A link is never cut. */
export function labelled(lines: Record<string, string | null | undefined>): string {
  return Object.entries(lines)
    .flatMap(([label, value]) =>
      typeof value === 'string' ? `${label.padEnd(5)} ${label === 'LOG' ? value : oneLine(value)}` : [],
    )
    .join('\n');
}

function listed(names: string[]): string {
  const rest = names.length - NAMES_LISTED;
  return names.slice(0, NAMES_LISTED).join(', ') + (rest > 0 ? ` and ${rest} more` : '');
}

/** The first thing to run for whoever is paged. */
export function firstCommand({ incident_id, run_id }: Incident, definition: Subject | undefined): string {
  const first = definition?.first ?? 'midwatch logs {run_id}';
  if (run_id !== null) return first.replaceAll('{run_id}', run_id);
  return first.includes('{run_id}') ? `midwatch why ${incident_id}` : first;
}

/** A page or a log notice, made to fit a phone. */
export function incidentText(incident: Incident, setting: Setting): string {
  const { definition, baseUrl, lastGood, entry, ending, now } = setting;
  const { incident_id, subject, run_id, affected } = incident;
  const runner = definition && 'runner' in definition ? definition : undefined;
  const good = lastGood ? clockTime(lastGood, runner?.timezone ?? 'UTC', now) : 'never';
  return labelled({
    AGENT: subject,
    CLASS: incident.class,
    RUN: runner && `${run_id ?? 'none'} (last good: ${good})`,
    SYMPT: incident.symptom,
    ALSO: affected && listed(affected),
    FIRST: firstCommand(incident, definition),
    ENTRY: entry && `${baseUrl}/incidents/${entry.incident.incident_id} fixed by: ${entry.fix}`,
    RESOLVED: ending && `by ${ending}`,
    LOG: run_id === null ? `${baseUrl}/incidents/${incident_id}` : `${baseUrl}/runs/${run_id}`,
  });
}

/** That an incident is acknowledged or, with an ending, resolved. */
export function statusText(incident: Incident, ending: string | null): string {
  const headline = ending === null ? { ACKNOWLEDGED: incident.incident_id } : { RESOLVED: `by ${ending}` };
  return labelled({ ...headline, AGENT: incident.subject, CLASS: incident.class, SYMPT: incident.symptom });
}

/** Several notices of one kind as one. */
export function batchText(members: { subject: string; body: NoticeBody }[], baseUrl: string): string {
  const incidents = members.flatMap(({ body }) => body.incident ?? []);
  const [first] = incidents;
  const head = labelled({
    RESOLVED: members[0]?.body.kind === 'resolved' ? `${members.length} incidents` : null,
    AGENT: listed([...new Set(members.map(({ subject }) => subject))]),
    CLASS: first && [...new Set(incidents.map((incident) => incident.class))].join(', '),
    SYMPT: `${members.length} ${incidents.length === members.length ? 'incidents' : 'notices'} together`,
  });
  const lines = members.slice(0, MEMBERS_LISTED).map(({ body: { incident, text } }) => {
    if (incident) return `- ${cut(oneLine(`${incident.incident_id}: ${incident.symptom}`), MEMBER_CHARS)}`;
    // No incident holds the rest of it, such as a rotation step or a link, so it gets more room.
    return `- ${oneLine(text.replace(/^RUN .*$/m, ''))}`;
  });
  if (members.length > MEMBERS_LISTED) lines.push(`- and ${members.length - MEMBERS_LISTED} more`);
  const foot = labelled({
    FIRST: first ? 'midwatch incidents' : 'midwatch events',
    LOG: first && `${baseUrl}/incidents/${first.incident_id}`,
  });
  return [head, ...lines, foot].join('\n');
}

/** In the runner's time zone, with the date once the time alone would be ambiguous. */
function clockTime(time: Date, timeZone: string, now: Date): string {
  const dateStyle = now.getTime() - time.getTime() < DAY_MS ? undefined : 'short';
  // Swedish is the locale that writes ISO dates and a 24-hour clock.
  return time.toLocaleString('sv-SE', { timeZone, dateStyle, timeStyle: 'short' });
}
