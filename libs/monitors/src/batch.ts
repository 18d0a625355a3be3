// The stored form of a batch of attempts.
import { INSTALLATION, type AttemptBatch, type NewEvent, type NumberColumn, type ProbeAttempt } from '#libs/contracts';

export const MEASUREMENTS = ['dns_ms', 'connect_ms', 'tls_ms', 'first_byte_ms', 'status', 'cert_days'] as const;

/** A fold asks once for each monitor in a batch, so each batch is decoded once, and never by the process that made it. */
const decoded = new WeakMap<AttemptBatch, Map<string, ProbeAttempt[]>>();

export function batchEvent(prober_id: string, attempts: ProbeAttempt[]): NewEvent<'attempts.recorded'> {
  const texts = new Map<string, number>();
  const indexOf = (text: string): number => texts.get(text) ?? texts.set(text, texts.size).size - 1;
  const column = (cell: (attempt: ProbeAttempt) => number | null): NumberColumn => {
    const cells = attempts.map(cell);
    const first = cells[0] ?? null;
    return cells.every((other) => other === first) ? first : cells;
  };
  const data: AttemptBatch = {
    prober_id,
    monitor: attempts.map(({ monitor }) => monitor),
    texts: [],
    revision: column(({ revision }) => revision),
    slot: column(({ slot }) => slot),
    probe: column(({ probe }) => indexOf(probe)),
    number: column(({ number }) => number),
    passed: column(({ passed }) => Number(passed)),
    duration_ms: column(({ duration_ms }) => duration_ms),
  };
  const optional = (key: (typeof MEASUREMENTS)[number] | 'canary_passed' | 'error', cells: NumberColumn): void => {
    if (cells !== null) data[key] = cells;
  };
  for (const key of MEASUREMENTS)
    optional(
      key,
      column((attempt) => attempt[key] ?? null),
    );
  optional(
    'canary_passed',
    column(({ canary_passed }) => (typeof canary_passed === 'boolean' ? Number(canary_passed) : null)),
  );
  optional(
    'error',
    column(({ error }) => (error === undefined ? null : indexOf(error))),
  );
  data.texts = [...texts.keys()];
  decoded.set(data, byMonitor(attempts));
  return { type: 'attempts.recorded', subject: INSTALLATION, data };
}

const cell = (column: NumberColumn | undefined, row: number): number | null =>
  (Array.isArray(column) ? column[row] : column) ?? null;

function attemptAt(batch: AttemptBatch, monitor: string, row: number): ProbeAttempt {
  const attempt: ProbeAttempt = {
    monitor,
    revision: cell(batch.revision, row) as number,
    slot: cell(batch.slot, row) as number,
    probe: batch.texts[cell(batch.probe, row) as number] as string,
    number: cell(batch.number, row) as number,
    passed: cell(batch.passed, row) === 1,
    duration_ms: cell(batch.duration_ms, row) as number,
  };
  for (const key of MEASUREMENTS) {
    const value = cell(batch[key], row);
    if (value !== null) attempt[key] = value;
  }
  const canary = cell(batch.canary_passed, row);
  if (canary !== null) attempt.canary_passed = canary === 1;
  const error = cell(batch.error, row);
  if (error !== null) attempt.error = batch.texts[error];
  return attempt;
}

/** The attempts that an event holds, or those of one monitor. Any event but a batch holds none. */
export function attemptsIn(event: NewEvent, only?: string): ProbeAttempt[] {
  if (event.type !== 'attempts.recorded') return [];
  const attempts: ProbeAttempt[] = [];
  event.data.monitor.forEach((monitor, row) => {
    if (only === undefined || monitor === only) attempts.push(attemptAt(event.data, monitor, row));
  });
  return attempts;
}

export function attemptsByMonitor(event: NewEvent<'attempts.recorded'>): Map<string, ProbeAttempt[]> {
  let groups = decoded.get(event.data);
  if (!groups) decoded.set(event.data, (groups = byMonitor(attemptsIn(event))));
  return groups;
}

function byMonitor(attempts: ProbeAttempt[]): Map<string, ProbeAttempt[]> {
  const groups = new Map<string, ProbeAttempt[]>();
  for (const attempt of attempts) {
    const group = groups.get(attempt.monitor);
    if (group) group.push(attempt);
    else groups.set(attempt.monitor, [attempt]);
  }
  return groups;
}
