import type { ByPerson, OfRun } from './events';
import type { NoticeBody } from './incidents';

export interface DeadLetterEvents {
  /** A job handed an item over, a service kept failing on an event, or a notice was refused. */
  'dead_letter.recorded': { dead_letter_id: string; reason: string } & (
    | (OfRun & {
        kind: 'item';
        item: unknown;
        /** The attempt that reported it ended in a state error. */
        from_state_error?: true;
        /** The letter that this item has already. It counts against that letter, and opens no new one. */
        drains?: string;
        /** For a new item that a drain reported: how many drains lie between it and an ordinary run. */
        generation?: number;
        /** What its id derives from, beside the item. Default: `run_id`. */
        family?: string;
      })
    | { kind: 'message'; service: string; position: number }
    | { kind: 'notice'; notice_id: string; channel: string | null; body: NoticeBody }
  );

  /** Its next drain has a time. */
  'dead_letter.scheduled': { dead_letter_id: string; next_drain_at: string };
  /** It is not drained again until a person asks. */
  'dead_letter.parked': { dead_letter_id: string; reason: string };
  /** A drain began. With `by`, a person asked for it. */
  'dead_letter.drain_started': Partial<ByPerson> & {
    dead_letter_id: string;
    drain: number;
    run_id?: string;
  };
  /** That drain failed. */
  'dead_letter.drain_failed': { dead_letter_id: string; drain: number; reason: string };
  /** That drain succeeded, which closes it. */
  'dead_letter.drained': { dead_letter_id: string; kind: DeadLetter['kind']; drain: number };
  /** A person closed it. */
  'dead_letter.discarded': ByPerson & { dead_letter_id: string; kind: DeadLetter['kind']; was: DeadLetter['status'] };
  /** That service handles the event at `position` again, and records how the drain ended. */
  'dead_letter.redelivered': { dead_letter_id: string; drain: number; service: string; position: number };
  /** The alerter queues the notice again under `notice_id`. Its `notice.settled` decides the drain. */
  'dead_letter.renotified': { dead_letter_id: string; notice_id: string; channel: string | null; body: NoticeBody };
  /** The queue is over its depth or its age. It is repeated after each drain that leaves it so. */
  'dead_letters.alarmed': {
    depth: number;
    symptom: string;
    after_drain: boolean;
    /** The runner whose owner is paged. Default: the installation's. */
    via?: string;
    /** Every open letter is of a runner with `time_bounded: false`. */
    unhurried?: true;
  };
  /** The queue is within its depth and its age again. */
  'dead_letters.cleared': { depth: number };
}

export interface DeadLetter {
  dead_letter_id: string;
  kind: 'item' | 'message' | 'notice';
  subject: string;
  reason: string;
  status: 'waiting' | 'draining' | 'parked' | 'drained' | 'discarded';
  drains: number;
  recorded_at: string;
  next_drain_at: string | null;
  item?: unknown;
  /** Why its newest failed drain failed. */
  last_failure?: string;
  parked_because?: string;
}

export interface DeadLetterPage {
  items: DeadLetter[];
  next_cursor: string | null;
}
