import type { ByPerson } from './events';

export interface EventTrigger {
  event: string;
  /** Each key is a dotted path into the event's data. Its value must equal the one given, or one of a list. */
  filter?: Record<string, FilterValue | FilterValue[]>;
}

export type FilterValue = string | number | boolean | null;

export interface Chain {
  on_complete?: string[];
  on_error?: string[];
}

export interface TriggerEvents {
  'event.retried': ByPerson & { position: number };
}
