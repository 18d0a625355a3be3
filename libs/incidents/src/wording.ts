import { cut, type Incident, type RunnerDefinition } from '#libs/contracts';

const LINE_CHARS = 300;
const DAY_MS = 86_400_000;

export interface Setting {
  definition: RunnerDefinition | undefined;
  baseUrl: string;
  lastGood: Date | undefined;
  now: Date;
}

/** Users' text on one line, so that it can never pass for another field. */
export function oneLine(text: string): string {
  return cut(text.replace(/[\p{Cc}\s]+/gu, ' ').trim(), LINE_CHARS);
}

/** A page or a log notice, made to fit a phone. */
export function incidentText(incident: Incident, { definition, baseUrl, lastGood, now }: Setting): string {
  const { subject, run_id } = incident;
  const first = definition?.first ?? 'midwatch logs {run_id}';
  return [
    `AGENT ${subject}`,
    `CLASS ${incident.class}`,
    `RUN   ${run_id} (last good: ${lastGood ? clockTime(lastGood, definition?.timezone ?? 'UTC', now) : 'never'})`,
    `SYMPT ${oneLine(incident.symptom)}`,
    `FIRST ${oneLine(first.replaceAll('{run_id}', run_id))}`,
    `LOG   ${baseUrl.replace(/\/+$/, '')}/runs/${run_id}`,
  ].join('\n');
}

export function resolvedText(incident: Incident, by: string | undefined): string {
  return [
    `RESOLVED ${by === undefined ? 'by a run that succeeded' : `by ${oneLine(by)}`}`,
    `AGENT ${incident.subject}`,
    `CLASS ${incident.class}`,
    `SYMPT ${oneLine(incident.symptom)}`,
  ].join('\n');
}

/** In the runner's time zone, with the date once the time alone would be ambiguous. */
function clockTime(time: Date, timeZone: string, now: Date): string {
  const dateStyle = now.getTime() - time.getTime() < DAY_MS ? undefined : 'short';
  // Swedish is the locale that writes ISO dates and a 24-hour clock.
  return time.toLocaleString('sv-SE', { timeZone, dateStyle, timeStyle: 'short' });
}
