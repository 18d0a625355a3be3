/** A runner's or a pool's name. */
export const NAME = /^[a-z0-9_-]{1,63}$/;

/** A secret's or an environment variable's name. */
export const VARIABLE_NAME = /^[A-Za-z_][A-Za-z0-9_]{0,127}$/;

export const SERVICES = [
  'gateway',
  'relay',
  'scheduler',
  'executor',
  'projector',
  'alerter',
  'checker',
  'ingest',
  'digest',
] as const;
export type ServiceName = (typeof SERVICES)[number];

export const EVENTS_STREAM = 'MIDWATCH_EVENTS';
export const WORK_STREAM = 'MIDWATCH_WORK';
export const DEAD_STREAM = 'MIDWATCH_DEAD';

/** Midwatch's own replies travel under this prefix, out of the feed user's sight. */
export const INBOX_PREFIX = '_MIDWATCH';

export function consumerName(service: ServiceName): string {
  return `midwatch-${service}`;
}
