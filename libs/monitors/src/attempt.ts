import { NAME, PROBE_LIMITS, cut, storable, type ProbeAttempt } from '#libs/contracts';
import { MEASUREMENTS } from './batch';

const LARGEST_MEASUREMENT = 1e9;
const CHECK_ID = /^\w{1,64}$/;
const CONTROLS = /\p{Cc}/gu;

const isWhole = (value: unknown, least: number): value is number =>
  Number.isSafeInteger(value) && (value as number) >= least;
const isMeasurement = (value: unknown, least: number): value is number =>
  typeof value === 'number' && value >= least && value <= LARGEST_MEASUREMENT;
const isAbsent = (value: unknown): value is null | undefined => value === undefined || value === null;

/** What is kept of an attempt that a prober sent, or undefined if it is invalid. Unknown fields are dropped. */
export function parseAttempt(value: unknown): ProbeAttempt | undefined {
  if (typeof value !== 'object' || value === null) return undefined;
  const given = value as Record<keyof ProbeAttempt, unknown>;
  const { monitor, revision, probe, number, passed, canary_passed, duration_ms, error, check_id } = given;
  const slot = isAbsent(check_id) ? given.slot : 0;
  if (typeof monitor !== 'string' || !NAME.test(monitor) || typeof probe !== 'string') return undefined;
  if (!isWhole(revision, 0) || !isWhole(slot, 0) || !isWhole(number, 1)) return undefined;
  if (typeof passed !== 'boolean' || !isMeasurement(duration_ms, 0)) return undefined;
  const attempt: ProbeAttempt = {
    monitor,
    revision,
    slot,
    probe,
    number,
    passed,
    duration_ms: Math.round(duration_ms),
  };

  for (const key of MEASUREMENTS) {
    const measured = given[key];
    // A certificate that has expired has fewer than no days left.
    if (isMeasurement(measured, key === 'cert_days' ? -LARGEST_MEASUREMENT : 0)) attempt[key] = Math.round(measured);
    else if (!isAbsent(measured)) return undefined;
  }
  if (typeof canary_passed === 'boolean') attempt.canary_passed = canary_passed;
  else if (!isAbsent(canary_passed)) return undefined;
  if (typeof error === 'string') attempt.error = storable(cut(error, PROBE_LIMITS.errorChars).replace(CONTROLS, ' '));
  else if (!isAbsent(error)) return undefined;
  if (typeof check_id === 'string' && CHECK_ID.test(check_id)) attempt.check_id = check_id;
  else if (!isAbsent(check_id)) return undefined;
  return attempt;
}
