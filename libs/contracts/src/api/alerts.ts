import type { Incident, NoticeBody, RunbookEntry } from '../incidents';
import type { Page } from './pages';

export type IncidentPage = Page<Incident>;

export type EntryPage = Page<RunbookEntry>;

/** A notice that was captured locally, because no channel took it. */
export interface OutboxItem extends NoticeBody {
  notice_id: string;
  to: string | null;
  /** A line fit for a mail's subject. */
  subject: string;
  captured_at: string;
}

export type OutboxPage = Page<OutboxItem>;
