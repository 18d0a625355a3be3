// Some events name others by position, and an import gives every event a new one.
import { INSTALLATION, type LoggedEvent } from '#libs/contracts';
import { isForeign } from '../selection';

const FIELDS = ['cause', 'event_position', 'position'] as const;

type Fields = Partial<Record<(typeof FIELDS)[number], number>>;

/** Where an event of the archive is now. If it was left out, `exact` is false, and this is the one before it. */
export type NewPlace = (position: number) => { position: number; exact: boolean };

export function positionsIn({ type, data }: LoggedEvent): number[] {
  const found = FIELDS.map((field) => (data as Fields)[field]).filter((value) => Number.isSafeInteger(value));
  return found.length === 0 || isForeign(type) ? [] : (found as number[]);
}

export function withNewPositions(event: LoggedEvent, placeOf: NewPlace): LoggedEvent {
  if (positionsIn(event).length === 0) return event;
  const data: Fields = { ...(event.data as Fields) };
  for (const field of FIELDS) {
    if (!Number.isSafeInteger(data[field])) continue;
    const { position, exact } = placeOf(data[field] as number);
    // The record of what an event started cannot stand without that event.
    if (!exact && event.type.startsWith('event.'))
      return { ...event, type: 'event.erased', subject: INSTALLATION, data: {} };
    data[field] = exact || field !== 'event_position' ? position : undefined;
  }
  return { ...event, data } as LoggedEvent;
}
