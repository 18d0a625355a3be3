import type { Page, PageQuery } from './api';
import type { ByPerson } from './events';
import type { RunStatus } from './runs';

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

/** Another system's event. A whole CloudEvent is accepted too. */
export interface PublishRequest {
  /**
   * Two parts, such as `invoice.paid`. The first may not be one of Midwatch's own.
   * @maxLength 127
   */
  type: string;
  /**
   * A repeat with the same `id` and `source` publishes nothing.
   * @minLength 1
   * @maxLength 200
   */
  id?: string;
  /** @maxLength 500 */
  source?: string;
  /**
   * 1 to 63 of `a-z0-9_-`. Default: `external`.
   * @maxLength 200
   */
  subject?: string;
  data?: Record<string, unknown>;
  [attribute: string]: unknown;
}

export interface Published {
  id: string;
  /** It had been published already. */
  repeated: boolean;
}

export type QueueStatus = 'pending' | 'processing' | 'failed' | 'done';

/** A run that an event started. After a retry, it is the newest one of that runner. */
export interface StartedRun {
  runner: string;
  run_id: string;
  trigger: 'event' | 'chain';
  status: RunStatus;
}

export interface QueuedEvent {
  /** Its place in the log. */
  position: number;
  type: string;
  subject: string;
  time: string;
  status: QueueStatus;
  runs: StartedRun[];
  retries: number;
}

export interface QueuedEventDetail extends QueuedEvent {
  data: Record<string, unknown>;
}

export type QueuePage = Page<QueuedEvent>;

export interface QueueQuery extends PageQuery {
  status?: QueueStatus;
  /** @maxLength 127 */
  type?: string;
}

type Starts = Omit<StartedRun, 'status'>[];

export interface TriggerEvents {
  /** The scheduler took up what the runner listens for, and starts, in the events after `position`. */
  'trigger.changed': { runner: string; position: number; on: EventTrigger[]; chain: Chain; paused: boolean };
  /** Another system published an event, which this one directly follows. */
  'event.published': ByPerson & { event_id: string; source: string; type: string; content_hash: string };
  /** The event at `position` started these runs. */
  'event.matched': { position: number; type: string; time: string; depth: number; runs: Starts };
  /** A person started the failed and refused runs of the event at `position` again. */
  'event.retried': ByPerson & { position: number; runs: Starts };
}

/** The first parts of Midwatch's own event types, which other systems may not use. */
export const OWN_EVENT_PREFIXES: readonly string[] = (
  'archive attempt attempts budget call channel check checker checks collection content_asset content_opportunity credential dead_letter ' +
  'dead_letters digest disk downtime erasure event heartbeat incident insight mail meter midwatch monitor notice outage output outputs ping ' +
  'probe prober probes retention run runner secret settings skill storage token transcript trigger watcher work_item'
).split(' ');

/** Triggers and chains. */
export const TRIGGER_LIMITS = {
  /** Levels of chains and events below a root run. */
  depth: 10,
  /** The `data` of an event that another system publishes. */
  dataBytes: 256 * 1024,
} as const;
