import type { ByPerson } from './events';
import type { Incident, IncidentClass, IncidentStatus, NoticeBody, Outcome, Why } from './incidents';

/** A row of the page-or-log table. */
export type AlertRow =
  | Exclude<IncidentClass, 'readiness'>
  | 'stale_input'
  | 'core_not_ready'
  | 'tool_not_ready'
  | 'dead_letters_stuck'
  | 'past_outage';

/** The causes of one subject that can have incidents at the same time. Most classes are one; `readiness` is a tool's. */
export type Track = IncidentClass | 'model_readiness' | 'state_store_readiness' | 'past_outage';

/** What the page-or-log table made of a failure. */
export interface Verdict extends Pick<Why, 'rule' | 'answers'> {
  row: AlertRow;
  page: boolean;
  /** The dependency's incident that pages in its place. */
  behind?: string;
  /** The same subject's incident that pages in its place. */
  beside?: string;
  /** For the dead letters: the runner whose route the page takes. */
  via?: string;
}

/** Who has been told of an incident, and when the next is due. A null channel is the owner's mail. */
export interface Paging {
  logged: boolean;
  /** How many times it has paged. */
  round: number;
  /** How far along its rotation it has escalated, and since when. Null: the next page starts with whoever is on call. */
  turn: { level: number; since: string; paged_at: string } | null;
  /** The channels that were paged, each with its newest page and the status that it knows. */
  told: { channel: string | null; notice_id: string; status: IncidentStatus }[];
  held_by: string | null;
  /** Its resolution has been announced. */
  closed: boolean;
  due_at: string | null;
}

interface OfIncident {
  incident: Incident;
}

interface Caused {
  /** The position of the event that caused it. */
  cause: number;
  /** How many of its runner's runs in a row have now failed. */
  streak: number;
}

interface Judged extends OfIncident, Caused {
  verdict: Verdict;
  seen: { run_id: string | null; symptom: string };
  /** A run that succeeds does not resolve it. */
  lasting: boolean;
}

interface Addressed extends NoticeBody {
  notice_id: string;
  /** Null: the owner's mail. */
  channel: string | null;
  /** What it does for a dead letter. Such a notice never becomes one itself. */
  letter?: 'announces' | 'drains';
  /** Mail about a silent prober. Every rejection is tried again, but not for 10 seconds. */
  watch?: true;
}

export interface AlertEvents {
  /** Something is wrong with a subject. `incident` is all of it, here and in the other events. */
  'incident.opened': Judged;
  /** Its cause came again. With `raised`, it pages from now on, whatever was acknowledged before. */
  'incident.repeated': Judged & { raised?: true };
  /** It logged before or was held, and pages now. */
  'incident.paged': OfIncident;
  /** A dependant joined it, as one more name in `affected`. */
  'incident.widened': OfIncident;
  /** Who was told of it, and when the next page is due. */
  'incident.announced': OfIncident & { paging: Paging };
  /** A person took it on, which stops repeats and escalation. */
  'incident.acknowledged': OfIncident & ByPerson;
  /** A person held its pages until `until`. */
  'incident.snoozed': OfIncident & ByPerson & { until: string };
  /** It is over. `how` says what cleared its cause, or `by` who resolved it. */
  'incident.resolved': OfIncident & Partial<ByPerson> & Partial<Caused> & { how?: string };
  /** The end of a streak, or of the causes of incidents that were resolved by hand. */
  'incident.cleared': Caused & { classes: Track[] };
  /** A monitor does not repeat that it fails, so at `due_at` its incidents that wake nobody are judged again. */
  'incident.recheck_planned': { cause: number; due_at: string };
  /** The time of an `incident.recheck_planned` has come. */
  'incident.rechecked': Record<string, never>;
  /** A person wrote its runbook entry. */
  'incident.documented': ByPerson & { incident_id: string; fix: string | null; prevention: string | null };
  /** Its pages are held until `until`. Null ends a silence. */
  'runner.silenced': ByPerson & { runner: string; until: string | null };
  /** Its pages are held until `until`. Null ends a silence. */
  'monitor.silenced': ByPerson & { monitor: string; until: string | null };
  /** A log notice has said that it is in this state. */
  'monitor.remarked': { monitor: string; state: 'degraded' | 'unknown'; changed_at: string };

  /** A notice is on its way. `lane` is set for a channel that groups, and `batch_id` if it stands for a batch. */
  'notice.queued': Addressed & { lane?: string; batch_id?: string };
  /** It waits to go out with others, as the notice `batch_id`. */
  'notice.batched': Addressed & { lane: string; batch_id: string; send_at: string };
  /** The intent to send it. With no outcome by `deadline`, the outcome is uncertain. */
  'notice.attempted': { notice_id: string; attempt: number; deadline: string };
  /** How that try went, and when the next one is. */
  'notice.settled': { notice_id: string; attempt: number; outcome: Outcome; detail: string; retry_at: string | null };
  /** No channel took it, so it is in the outbox. */
  'notice.captured': NoticeBody & { notice_id: string; to: string | null };
  /** It is no longer to be sent. */
  'notice.dropped': { notice_id: string; reason: string };

  /** A notice for the channel was given up on. `channel` may be `owner_email`. */
  'channel.failed': { channel: string; detail: string };
  /** The channel has taken a notice or a test since it failed. */
  'channel.recovered': { channel: string };
  /** A person sent it a test notice. */
  'channel.tested': ByPerson & { channel: string; outcome: Outcome };
}
