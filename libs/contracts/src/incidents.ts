import type { FailureClass } from './runs';

export type IncidentClass =
  FailureClass | 'kill_switch' | 'budget' | 'liveness' | 'productivity' | 'readiness' | 'dead_letters';
export type IncidentStatus = 'open' | 'acknowledged' | 'resolved';

export interface Incident {
  incident_id: string;
  /** The runner's name, or `midwatch` for the dead letters. */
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
  /** The first 100 runners that depend on this one, and only logged because of it. */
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
