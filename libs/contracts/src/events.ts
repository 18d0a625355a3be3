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
import type { RunnerDefinition } from './definitions';
import type { Settings } from './settings';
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
  /** The settings changed. It has all of them. */
  'settings.saved': ByPerson & {
    settings: Settings;
    /** The file that each key, channel and rotation came from. */
    origins?: Record<string, string>;
  };
  /** A secret was set. Its value is in no event. */
  'secret.saved': ByPerson & { name: string };
  /** A secret was removed. */
  'secret.removed': ByPerson & { name: string };
  /** A token was made. The token itself is in no event. */
  'token.created': ByPerson & { token_id: string; name: string; role: Role };
  /** A token no longer works. */
  'token.revoked': ByPerson & { token_id: string };

  /** A runner was made or changed, as a new revision. */
  'runner.saved': ByPerson & {
    runner: string;
    revision: number;
    definition: RunnerDefinition;
    file: string | null;
    next_slot: string | null;
  };
  /** A runner was removed. Its history stays. */
  'runner.removed': ByPerson & { runner: string };
  /** Its schedule is stopped. */
  'runner.paused': ByPerson & { runner: string };
  /** Its schedule goes on. */
  'runner.resumed': ByPerson & { runner: string; next_slot: string | null };
  /** A run that started has ended, whatever its status. There is one for each such run. */
  'runner.completed': OfRun &
    Flags &
    Settlement &
    AttemptResult & { revision: number; attempt: number; trigger: Trigger; slot: string | null };

  /** A slot or a trigger became a run. */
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
  /** A slot or a trigger started nothing, and `reason` says why. */
  'run.skipped': Admission & {
    reason: string;
    /** Set when this one record stands for every slot from `slot` up to, and not including, this time. */
    until?: string;
  };
  /** A run that waited its turn is ready for an executor. */
  'run.released': OfRun & Placement;
  /** An attempt began. */
  'run.started': OfRun & {
    attempt: number;
    executor: string;
    prompt_version: string;
    input_revision?: string;
    /** The idempotency key that it takes. */
    key?: string;
    event_position?: number;
  };
  /** An attempt was lost or failed, and the run is tried again. With `until`, it waits for that time first. */
  'run.requeued': OfRun & Placement & AttemptResult & Settlement & { attempt: number; until?: string };
  /** It waits to be checked again, or for its idempotency key. */
  'run.deferred': OfRun & { until: string; reason: string };
  /** That wait, or a retry's, is over. */
  'run.delay_ended': OfRun;
  /** It is skipped, since its idempotency key has succeeded. */
  'run.deduplicated': OfRun & Flags & { reason: string; succeeded_in: string };
  /** A running run was asked to stop. */
  'run.cancel_requested': OfRun & { reason: string };
  /** A run ended before it started. */
  'run.cancelled': OfRun &
    Flags & {
      reason: string;
      /** For a run that was waiting its turn: the runs before and after it, which close the gap. */
      behind?: string;
      next?: string;
    };
  /** The result of a lost attempt came after all, and changed nothing. */
  'attempt.outlived': OfRun & AttemptResult & { attempt: number };

  /** A person rated a run, or took the rating back. */
  'run.rated': OfRun & ByPerson & { rating: Rating | null };

  /** A precondition was not met. A run that is refused for its trigger or its depth has no `run.queued` before this. */
  'run.refused': Admission & Unmet;
  /** A kill switch went on. */
  'runner.killed': ByPerson & { runner: string; source: KillSource; reason: string };
  /** One of its two kill switches went off. */
  'runner.kill_lifted': ByPerson & { runner: string; source: KillSource };
  /** Neither the command nor the flag holds it any longer. */
  'runner.revived': ByPerson & { runner: string };
  /** A state error stopped it. `run_id` is null for drift that the reconciler found. */
  'runner.frozen': { runner: string; symptom: string; run_id: string | null };
  /** A person let it go on. */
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
