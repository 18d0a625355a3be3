import type { ByPerson } from './events';
import type { Incident, NoticeBody, Outcome } from './incidents';

interface OfIncident {
  incident: Incident;
}

interface FromRun {
  /** The position of the `runner.completed` that caused it. */
  cause: number;
}

export interface AlertEvents {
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
