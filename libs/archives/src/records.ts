// The lines between an archive's header and its end.
import { readFileSync } from 'node:fs';
import Ajv, { type ValidateFunction } from 'ajv';
import { isTime } from '#libs/archive-file';
import { LIMITS, NAME, cut, mapStrings, nestsDeeperThan, storable, type LoggedEvent, type Step } from '#libs/contracts';
import { isArchived, isForeign } from './selection';

type EventRecord = LoggedEvent & { kind: 'event'; version: number };

export interface OutputRecord {
  kind: 'output';
  run_id: string;
  attempt: number;
  start: number;
  until: number;
  text: string;
}

export interface StepRecord {
  kind: 'step';
  run_id: string;
  attempt: number;
  step: number;
  at: string;
  entry: Step;
}

export type ArchiveRecord = EventRecord | OutputRecord | StepRecord;

const TYPE = /^[\w-]{1,63}\.[\w-]{1,63}$/;
const TRACEPARENT = /^[0-9a-f]{2}-[0-9a-f]{32}-[0-9a-f]{16}-[0-9a-f]{2}$/;
const RUN_ID = /^[\w-]{1,100}$/;
/** How JSON writes a NUL or a lone surrogate. */
const UNSTORABLE = /\\u(0000|d[89a-f])/i;
/** A request's levels, and room for what an event wraps them in. */
const MOST_LEVELS = 2 * LIMITS.nesting;
const SHAPES_AT = 'events#/definitions/EventData/properties/';

let shapes: Ajv | undefined;
const checkers = new Map<string, ValidateFunction>();

/** The build makes the shapes from the types in contracts. */
function checkerOf(type: string): ValidateFunction | undefined {
  shapes ??= new Ajv({ allowUnionTypes: true, validateSchema: false, meta: false }).addSchema(
    JSON.parse(readFileSync(require.resolve('#event-schema'), 'utf8')) as object,
    'events',
  );
  const checker = checkers.get(type) ?? (shapes.getSchema(SHAPES_AT + type) as ValidateFunction | undefined);
  if (checker) checkers.set(type, checker);
  return checker;
}

const matches = (pattern: RegExp, text: unknown): boolean => typeof text === 'string' && pattern.test(text);
const isCount = (value: unknown, most = 2 ** 31 - 1): boolean =>
  Number.isInteger(value) && (value as number) >= 0 && (value as number) <= most;
const isObject = (value: unknown): value is object =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

/**
 * The record, or what is wrong with it. A checksum shows only that nothing changed by accident, and one malformed event
 * would stop the projector for good.
 */
export function parseRecord(line: string): ArchiveRecord | string {
  let record: ArchiveRecord;
  try {
    record = JSON.parse(line) as ArchiveRecord;
  } catch {
    return 'it is not JSON';
  }
  if (!isObject(record)) return 'it is not an object';
  if (line.length > MOST_LEVELS && nestsDeeperThan(record, MOST_LEVELS))
    return `it nests more than ${MOST_LEVELS} levels deep`;
  if (UNSTORABLE.test(line)) record = mapStrings(record, storable);
  const fault = record.kind === 'event' ? faultOfEvent(record, line) : faultOfText(record);
  return fault ?? record;
}

function faultOfEvent(event: EventRecord, line: string): string | undefined {
  const { position, time, version, type, subject, traceparent, data } = event;
  const isNamed = matches(TYPE, type) && matches(NAME, subject) && matches(TRACEPARENT, traceparent);
  if (!isNamed || !isCount(position, Number.MAX_SAFE_INTEGER) || !isTime(time) || !isObject(data))
    return "it lacks a part of an event's envelope";
  if (line.length * 3 > LIMITS.eventBytes && Buffer.byteLength(JSON.stringify(data)) > LIMITS.eventBytes)
    return `an event may hold at most ${LIMITS.eventBytes} bytes`;
  if (!isArchived(event, () => data)) return `no archive may hold this ${type} event`;
  const checker = isForeign(type) ? null : checkerOf(type);
  if (checker === undefined || version !== 1) return `its ${type} event is of a later version of Midwatch`;
  if (checker === null || checker(data)) return undefined;
  const { instancePath = '', message } = checker.errors?.[0] ?? {};
  return `in its ${type} event, data${cut(instancePath.replaceAll('/', '.'), 200)} ${message}`;
}

function faultOfText(record: OutputRecord | StepRecord): string | undefined {
  const isOfAttempt = matches(RUN_ID, record.run_id) && isCount(record.attempt);
  switch (record.kind) {
    case 'output': {
      const isPlaced = [record.start, record.until].every((offset) => isCount(offset, Number.MAX_SAFE_INTEGER));
      return isOfAttempt && isPlaced && typeof record.text === 'string' ? undefined : 'it is no piece of output';
    }
    case 'step': {
      const hasText = isObject(record.entry) && typeof record.entry.text === 'string';
      return isOfAttempt && isCount(record.step) && isTime(record.at) && hasText ? undefined : 'it is no step of a run';
    }
    default:
      return 'it is of no known kind';
  }
}
