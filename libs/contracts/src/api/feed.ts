import type { CloudEvent, EventData, EventType } from '../events';
import type { Page, PageQuery } from './pages';

/** The types of the events that Midwatch appends itself. */
export type OwnEventType = EventType;

/** The `data` of each. */
export type OwnEventData = EventData;

export interface EventFilter {
  /**
   * Event types, separated by commas. `runner.*` matches each type that starts so.
   * @maxLength 2000
   * @pattern ^[A-Za-z0-9_.-]*\*?(,[A-Za-z0-9_.-]*\*?)*$
   */
  type?: string;
  /**
   * Subjects, separated by commas.
   * @pattern ^[A-Za-z0-9_,-]{1,2000}$
   */
  subject?: string;
}

export interface EventsQuery extends PageQuery, EventFilter {}

export type EventPage = Page<CloudEvent>;

export interface FeedQuery extends EventFilter {
  /**
   * Starts after this position; 0 is the whole log. `Last-Event-ID` overrides it. Default: new events only.
   * @asType integer
   * @minimum 0
   * @maximum 9007199254740991
   */
  after?: number;
  /**
   * Starts at the first event at or after this time, which is ISO 8601 with a zone. With `after`, the later one counts.
   * @pattern ^\d{4}-\d\d-\d\dT\d\d:\d\d(:\d\d(\.\d{1,9})?)?(Z|[+-]\d\d:\d\d)$
   */
  since?: string;
}
