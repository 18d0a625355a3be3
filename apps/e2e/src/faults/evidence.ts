import type { CloudEvent, NoticeBody, ReplayResult, Run, SpendReport } from '#libs/contracts';
import type { Fault } from './plan';

export interface Injected extends Fault {
  from: string;
  until: string;
}

/** A line of the file that every job appends to. Their order is the order in which they were written. */
export interface JournalLine {
  runner: string;
  run_id: string;
  attempt: number;
  step: 'began' | 'working' | 'reported' | 'finished';
}

/** A request that a receiver acted on, whether or not its sender heard so. */
export interface Received<Body> {
  id: string;
  body: Body;
}

/** What was seen without asking Midwatch. */
export interface Seen {
  journal: JournalLine[];
  bills: { run_id: string; usd: number }[];
  notices: Received<NoticeBody>[];
  writes: Received<{ key: string }>[];
  /** The monitors whose target went down, and stayed so. */
  downed: string[];
}

/** What Midwatch answered while the faults went on. */
export interface Answered {
  /** Each was repeated under its key until it was answered, and some again after that. */
  triggers: { key: string; run_ids: string[] }[];
  /** Runs that a gateway did not know after their trigger was answered. */
  unknownRuns: string[];
  /** The keys of the events that were published. */
  orders: string[];
  /** Each was sent once, with its key as its body. */
  pings: { key: string; answered: boolean }[];
  approvals: string[];
  /** Answers other than a success or an outage. */
  refusals: string[];
  /** What one reader got from the HTTP feed, from the first position on. */
  followed: CloudEvent[];
}

/** What Midwatch holds once the faults are over. */
export interface Held {
  log: CloudEvent[];
  /** The broker's stream, read before the log. */
  feed: CloudEvent[];
  runs: Run[];
  /** The output of each ping's run. */
  pingBodies: string[];
  spend: SpendReport;
  ailments: string[];
  deaths: string[];
}

/** All that the checker knows of one seed. It is plain JSON. */
export interface Evidence extends Seen, Answered, Held {
  seed: number;
  faults: Injected[];
  /** When the last fault was over. */
  healedAt: string;
  replay: ReplayResult['rebuilt'];
}
