import type { AlertEvents } from './alert-events';
import type { ArchiveEvents } from './archives';
import type { ChannelEvents } from './channels';
import type { CheckEvents } from './checks';
import type { CollectionEvents } from './collections';
import type { DeadLetterEvents } from './dead-letters';
import type { DigestEvents } from './digests';
import type { BudgetEvents } from './budgets';
import type { MonitorEvents } from './monitors';
import type { OutputEvents } from './outputs';
import type { PingEvents } from './pings';
import type { SkillEvents } from './skills';
import type { StorageEvents } from './storage';
import type { TriggerEvents } from './triggers';
import type { WatcherEvents } from './watchers';
import type { RunnerDefinition, Settings } from './definitions';
import type { AttemptResult, Lane, Rating, Trigger, Unmet } from './runs';

export type Role = 'read' | 'trigger' | 'operate' | 'admin';

export interface ByPerson {
  /** The name of the token that asked for it. */
  by: string;
}

export interface OfRun {
  run_id: string;
  runner: string;
}

/** Where a run waits for an executor. */
export interface Placement {
  pool: string;
  lane: Lane;
}

interface Admission extends OfRun, Flags {
  revision: number;
  trigger: Trigger;
  slot: string | null;
  /** With a slot: the one after it. */
  next_slot?: string | null;
  /** For a request with an Idempotency-Key: a hash of its input, which a repeat must match. */
  request_hash?: string;
  by?: string;
  /** How many levels it is below the run that began its line of chains and events. Absent: it is that root. */
  depth?: number;
}

interface Flags {
  /** It commits no key and opens no incident. */
  dry_run?: true;
  /** The dead letter that it drains. */
  dead_letter_id?: string;
  /** The position of the event that started it. */
  event_position?: number;
}

interface Settlement {
  /** The idempotency key that the attempt held. */
  key?: string;
  /** With a cost: the day, in the runner's time zone, that it counts against. */
  budget_day?: string;
}

export type KillSource = 'command' | 'flag';

/** The `data` of each event type. This is a public, stored format: add to it, and change nothing. */
export interface EventData
  extends
    AlertEvents,
    ArchiveEvents,
    BudgetEvents,
    ChannelEvents,
    CheckEvents,
    CollectionEvents,
    DeadLetterEvents,
    DigestEvents,
    MonitorEvents,
    OutputEvents,
    PingEvents,
    SkillEvents,
    StorageEvents,
    TriggerEvents,
    WatcherEvents {
  'settings.saved': ByPerson & {
    settings: Settings;
    /** The file that each key, channel and rotation came from. */
    origins?: Record<string, string>;
  };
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
    Flags &
    Settlement &
    AttemptResult & { revision: number; attempt: number; trigger: Trigger; slot: string | null };

  'run.queued': Admission &
    Placement & {
      /** Whether it is in its runner's line, where runs do not overlap. */
      takes_turn: boolean;
      input?: unknown;
      /** It runs even if its idempotency key has succeeded. */
      force?: true;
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
    input_revision?: string;
    /** The idempotency key that it takes. */
    key?: string;
    event_position?: number;
  };
  /** With `until`, it waits for that time first. */
  'run.requeued': OfRun & Placement & AttemptResult & Settlement & { attempt: number; until?: string };
  'run.deferred': OfRun & { until: string; reason: string };
  'run.delay_ended': OfRun;
  'run.deduplicated': OfRun & Flags & { reason: string; succeeded_in: string };
  'run.cancel_requested': OfRun & { reason: string };
  'run.cancelled': OfRun &
    Flags & {
      reason: string;
      /** For a run that was waiting its turn: the runs before and after it, which close the gap. */
      behind?: string;
      next?: string;
    };
  'attempt.outlived': OfRun & AttemptResult & { attempt: number };

  'run.rated': OfRun & ByPerson & { rating: Rating | null };

  /** A run that is refused for its trigger or its depth has no `run.queued` before this. */
  'run.refused': Admission & Unmet;
  'runner.killed': ByPerson & { runner: string; source: KillSource; reason: string };
  'runner.kill_lifted': ByPerson & { runner: string; source: KillSource };
  /** Only once neither the command nor the flag holds it. */
  'runner.revived': ByPerson & { runner: string };
  /** `run_id` is null for drift that the reconciler found. */
  'runner.frozen': { runner: string; symptom: string; run_id: string | null };
  'runner.unfrozen': ByPerson & { runner: string };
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
export type Fact<T extends EventType = EventType> = NewEvent<T> & {
  time: string;
  traceparent: string;
  /** It came from an archive. It is history, and nothing may act on it. */
  imported?: true;
};

export type LoggedEvent<T extends EventType = EventType> = Fact<T> & { position: number };

/** An event on the feed: CloudEvents 1.0, with four extensions. */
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
  /** Set if it came from an archive. */
  imported?: true;
  data: Record<string, unknown>;
}

/** The subject of events that concern no one runner. */
export const INSTALLATION = 'midwatch';
