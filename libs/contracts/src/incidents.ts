import type { PageQuery } from './api';
import type { DependencyKind, FailureClass } from './runs';

export type IncidentClass =
  | FailureClass
  | 'kill_switch'
  | 'budget'
  | 'liveness'
  | 'productivity'
  | 'readiness'
  | 'dead_letters'
  | 'disk'
  | 'monitor'
  | 'blind';
export type IncidentStatus = 'open' | 'acknowledged' | 'resolved';

export interface Incident {
  incident_id: string;
  /** The runner's or the monitor's name, or `midwatch` for the dead letters. */
  subject: string;
  class: IncidentClass;
  status: IncidentStatus;
  /** False while its page is held, as in quiet hours. */
  paged: boolean;
  symptom: string;
  /** The newest run that showed it. Null when a check or a switch did. */
  run_id: string | null;
  opened_at: string;
  resolved_at: string | null;
  /** For `readiness`: what is not ready. Each kind has an incident of its own. */
  dependency?: DependencyKind;
  /** For `monitor`: the number of its outage. */
  outage?: number;
  /** The first 100 runners and monitors that depend on this one, and only logged because of it. */
  affected?: string[];
}

/** `acknowledged` goes only to a channel that keeps incidents of its own. */
export type NoticeKind = 'page' | 'log' | 'resolved' | 'digest' | 'acknowledged';

/** `rejected` is certainly not done; `uncertain` may have been. */
export type Outcome = 'accepted' | 'rejected' | 'uncertain';

/** What a channel delivers. It is the body of a webhook. */
export interface NoticeBody {
  kind: NoticeKind;
  text: string;
  incident: Incident | null;
}

/** What a channel made of one try. */
export interface Delivery {
  outcome: Outcome;
  detail: string;
  /** A rejection that another try cannot mend. */
  permanent?: boolean;
  retry_after_ms?: number;
}

export interface SilenceRequest {
  /**
   * How long its pages are held. 0 ends a silence.
   * @minimum 0
   * @maximum 31622400
   */
  seconds: number;
}

export interface Silence {
  runner: string;
  until: string | null;
}

export interface MonitorSilence {
  monitor: string;
  until: string | null;
}

export interface SnoozeRequest {
  /**
   * How long its pages are held. Default: four hours.
   * @minimum 1
   * @maximum 604800
   */
  seconds?: number;
}

export interface Snooze {
  incident_id: string;
  until: string;
}

export interface IncidentsQuery extends PageQuery {
  /**
   * Statuses, separated by commas: `open,acknowledged` is all that is not resolved.
   * @maxLength 100
   * @pattern ^(open|acknowledged|resolved)(,(open|acknowledged|resolved))*$
   */
  status?: string;
  /** @pattern ^[A-Za-z0-9_-]{1,63}$ */
  subject?: string;
}

/** One thing that happened to an incident. */
export interface Moment {
  at: string;
  kind: 'opened' | 'repeated' | 'raised' | 'held' | 'notice' | 'acknowledged' | 'snoozed' | 'resolved' | 'documented';
  text: string;
  /** Who did it, if a person did. */
  by?: string;
  run_id?: string;
  notice_id?: string;
}

export interface Timeline {
  incident_id: string;
  /** Oldest first. Of a long incident it has the start and the newest. */
  moments: Moment[];
}

export interface OnCall {
  rotation: string;
  /** The channel that a page would reach now. */
  on_call: string;
  /** When another takes over. Null if none ever does. */
  until: string | null;
  /** Who follows, in order, while a page is not acknowledged. */
  escalates_to: string[];
  /** Seconds. */
  escalate_after: number | null;
  members: string[];
  timezone: string;
}

export interface OnCallPage {
  items: OnCall[];
  next_cursor: string | null;
}

/** The evidence and the rule behind an incident. */
export interface Why {
  incident: Incident;
  /** The row of the page-or-log table that applied, in words. */
  rule: string;
  answers: { loop_stopped: boolean; someone_waiting: boolean; recovers_by_itself: boolean };
  /** What held its page back, such as quiet hours. */
  held_by: string | null;
  evidence: { at: string; run_id: string | null; symptom: string }[];
  /** Set when `prompt_version` changed between the last success and the failures. */
  prompt_change: { from: string; to: string } | null;
  notices: {
    notice_id: string;
    at: string;
    kind: NoticeKind;
    channel: string | null;
    outcome: string;
    detail: string;
  }[];
}

/** What a page leaves behind for the next person. It is a to-do until it has a fix and a prevention. */
export interface RunbookEntry {
  incident_id: string;
  subject: string;
  class: IncidentClass;
  opened_at: string;
  symptom: string;
  check: string;
  fix: string | null;
  prevention: string | null;
}

export interface EntryRequest {
  /** @maxLength 4000 */
  fix?: string;
  /** @maxLength 4000 */
  prevention?: string;
}
