// Reads the values of report lines.
import type { FailureClass } from '#libs/contracts';
import type { Failure } from '../protocol';

const CLASSES: readonly FailureClass[] = ['model', 'tool', 'state', 'unknown'];
/** Far above any real figure, and low enough that no sum reaches Infinity, which JSON cannot hold. */
const MAX_AMOUNT = Number.MAX_SAFE_INTEGER;

export function isObject(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

export function parseObject(text: string): Record<string, unknown> | undefined {
  // An exception costs microseconds, which add up when a job sends plain text here.
  if (!text.startsWith('{') || !text.endsWith('}')) return undefined;
  try {
    return JSON.parse(text) as Record<string, unknown>;
  } catch {
    return undefined;
  }
}

export function isAmount(value: unknown): value is number {
  return typeof value === 'number' && value >= 0 && value <= MAX_AMOUNT;
}

export function isCount(value: unknown): value is number {
  return isAmount(value) && Number.isInteger(value);
}

/** Text, a number or a boolean, as text. */
export function scalarText(value: unknown): string | undefined {
  const isScalar = typeof value === 'string' || typeof value === 'number' || typeof value === 'boolean';
  return isScalar ? String(value) : undefined;
}

export function classOf(value: unknown): FailureClass {
  return CLASSES.find((name) => name === scalarText(value)?.trim().toLowerCase()) ?? 'unknown';
}

/** Any value of `error` is a failure, however malformed. */
export function failureOf(error: unknown): Failure {
  const fields = isObject(error) ? error : { symptom: error };
  const symptom = scalarText(fields.symptom) ?? scalarText(fields.message);
  const details = ['status', 'credential'].flatMap((name) => {
    const value = scalarText(fields[name]);
    return value ? [`${name} ${value}`] : [];
  });
  const message = symptom?.trim() ? symptom : 'the job reported an error with no symptom';
  const status = Number(scalarText(fields.status));
  return {
    class: classOf(fields.class),
    message: details.length > 0 ? `${message} (${details.join(', ')})` : message,
    http_status: status >= 100 && status < 600 ? status : undefined,
    credential: scalarText(fields.credential),
  };
}
