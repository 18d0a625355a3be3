import type { FailureClass } from './runs';

export type IncidentClass = FailureClass;
export type IncidentStatus = 'open' | 'acknowledged' | 'resolved';

export interface Incident {
  incident_id: string;
  /** The runner's name. */
  subject: string;
  class: IncidentClass;
  status: IncidentStatus;
  paged: boolean;
  symptom: string;
  /** The newest run that showed it. */
  run_id: string;
  opened_at: string;
  resolved_at: string | null;
}

export type NoticeKind = 'page' | 'log' | 'resolved';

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
