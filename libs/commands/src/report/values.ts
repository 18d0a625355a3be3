// Reads the values of report lines.
import { parseJson, type FailureClass } from '#libs/contracts';
import type { Failure } from '../protocol';

const CLASSES: readonly FailureClass[] = ['model', 'tool', 'state', 'unknown'];
/** Far above any real figure, and low enough that no sum reaches Infinity, which JSON cannot hold. */
const MAX_AMOUNT = Number.MAX_SAFE_INTEGER;

export function isObject(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** One object, or a list of them. */
export function parseObjects(text: string): Record<string, unknown>[] | undefined {
  // An exception costs microseconds, which add up when a job sends plain text here.
  if (!['{}', '[]'].includes(`${text[0]}${text.at(-1)}`)) return undefined;
  try {
    const objects = [parseJson(text)].flat();
    return objects.every(isObject) ? objects : undefined;
  } catch {
    return undefined;
  }
}

/** A shell's tools write a number in quotes, as `jq --arg` does, and `wc` pads it. */
export function amountIn(value: unknown): number | undefined {
  const amount = typeof value === 'string' && /^(\d+|\d*\.\d+)$/.test(value.trim()) ? Number(value) : value;
  return typeof amount === 'number' && amount >= 0 && amount <= MAX_AMOUNT ? amount : undefined;
}

export function countIn(value: unknown): number | undefined {
  const amount = amountIn(value);
  return Number.isInteger(amount) ? amount : undefined;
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
