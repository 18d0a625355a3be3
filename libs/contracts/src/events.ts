import type { RunnerDefinition, Settings } from './definitions';
import type { Incident, NoticeBody, Outcome } from './incidents';
import type { AttemptResult, Lane, Trigger } from './runs';

export type Role = 'read' | 'trigger' | 'operate' | 'admin';

interface ByPerson {
  /** The name of the token that asked for it. */
  by: string;
}

interface OfRun {
  run_id: string;
  runner: string;
}

/** Where a run waits for an executor. */
export interface Placement {
  pool: string;
  lane: Lane;
}

interface Admission extends OfRun {
  revision: number;
  trigger: Trigger;
  slot: string | null;
  /** With a slot: the one after it. */
  next_slot?: string | null;
  /** For a request with an Idempotency-Key: a hash of its input, which a repeat must match. */
  request_hash?: string;
  by?: string;
}

interface OfIncident {
  incident: Incident;
}

interface FromRun {
  /** The position of the `runner.completed` that caused it. */
  cause: number;
}

/** The `data` of each event type. This is a public, stored format: add to it, and change nothing. */
export interface EventData {
  'settings.saved': ByPerson & { settings: Settings };
  'secret.saved': ByPerson & { name: string };
  'secret.removed': ByPerson & { name: string };
  'token.created': ByPerson & { token_id: string; name: string; role: Role };
  'token.revoked': ByPerson & { token_id: string };

  'runner.saved': ByPerson & {
    runner: string;
    revision: number;
    definition: RunnerDefinition;
    file: string | null;
    next_slot: string | null;
  };
  'runner.removed': ByPerson & { runner: string };
  'runner.paused': ByPerson & { runner: string };
  'runner.resumed': ByPerson & { runner: string; next_slot: string | null };
  'runner.completed': OfRun &
    AttemptResult & { revision: number; attempt: number; trigger: Trigger; slot: string | null };

  'run.queued': Admission &
    Placement & {
      /** Whether it is in its runner's line, where runs do not overlap. */
      takes_turn: boolean;
      input?: unknown;
      /** Set while it must wait its turn: the run before it in line. */
      behind?: string;
    };
  'run.skipped': Admission & {
    reason: string;
    /** Set when this one record stands for every slot from `slot` up to, and not including, this time. */
    until?: string;
  };
  'run.released': OfRun & Placement;
  'run.started': OfRun & {
    attempt: number;
    executor: string;
    prompt_version: string;
  };
  'run.requeued': OfRun & Placement & AttemptResult & { attempt: number };
  'run.cancel_requested': OfRun & { reason: string };
  'run.cancelled': OfRun & {
    reason: string;
    /** For a run that was waiting its turn: the runs before and after it, which close the gap. */
    behind?: string;
    next?: string;
  };
  'attempt.outlived': OfRun & AttemptResult & { attempt: number };

  'dead_letter.recorded': { dead_letter_id: string; reason: string } & (
    (OfRun & { kind: 'item'; item: unknown }) | { kind: 'message'; service: string; position: number }
  );

  'incident.opened': OfIncident & FromRun;
  'incident.repeated': OfIncident & FromRun;
  'incident.paged': OfIncident;
  'incident.acknowledged': OfIncident & ByPerson;
  'incident.resolved': OfIncident & Partial<ByPerson> & Partial<FromRun>;

  'notice.queued': NoticeBody & { notice_id: string; channel: string };
  'notice.attempted': { notice_id: string; attempt: number; deadline: string };
  'notice.settled': { notice_id: string; attempt: number; outcome: Outcome; detail: string; retry_at: string | null };
  'notice.captured': NoticeBody & { notice_id: string; to: string | null };
  'notice.dropped': { notice_id: string; reason: string };
}

export type EventType = keyof EventData;

/** An event as a decision makes it. */
export type NewEvent<T extends EventType = EventType> = {
  [Type in T]: {
    type: Type;
    /** The runner's name, or `INSTALLATION`. */
    subject: string;
    data: EventData[Type];
    /** Default: the trace of the command that made it. */
    traceparent?: string;
  };
}[T];

/** An event as `evolve` sees it. It has no position until it is committed. */
export type Fact<T extends EventType = EventType> = NewEvent<T> & { time: string; traceparent: string };

export type LoggedEvent<T extends EventType = EventType> = Fact<T> & { position: number };

/** An event on the feed: CloudEvents 1.0, with three extensions. */
export interface CloudEvent {
  specversion: '1.0';
  id: string;
  source: string;
  type: string;
  subject: string;
  time: string;
  datacontenttype: 'application/json';
  /** Its place in the log: gapless, from 1. */
  position: number;
  /** The version of its `data`'s shape. */
  version: number;
  traceparent: string;
  data: Record<string, unknown>;
}

/** The subject of events that concern no one runner. */
export const INSTALLATION = 'midwatch';
