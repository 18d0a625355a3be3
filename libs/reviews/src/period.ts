import {
  INSTALLATION,
  NO_IDS,
  derivedId,
  type EventData,
  type NewEvent,
  type Read,
  type StreamKind,
} from '#libs/contracts';

/** What the next review covers: the time since `from`, and the events after the position `after`. */
export interface Period {
  from: string;
  after: number;
  /** The `after` of the period before it, if there was one. */
  earlier: number | null;
}

/** Null until the first review. It stores no timer, so that a changed interval applies to the period under way. */
export const periodStream: StreamKind<Period | null> = {
  name: 'review',
  initial: null,
  idsOf: (event) => (event.type === 'digest.composed' && event.data.through !== undefined ? [INSTALLATION] : NO_IDS),
  evolve(state, event) {
    if (event.type !== 'digest.composed' || event.data.through === undefined) return state;
    return { from: event.data.until, after: event.data.through, earlier: state?.after ?? 0 };
  },
};

/** When the period ended, if it has. After downtime it spans several intervals, so reviews keep their hour. */
export function endOf({ from }: Period, intervalMs: number, now: Date): Date | undefined {
  const intervals = Math.floor((now.getTime() - Date.parse(from)) / intervalMs);
  return intervals > 0 ? new Date(Date.parse(from) + intervals * intervalMs) : undefined;
}

export interface Review {
  from: string;
  until: string;
  through: number;
  text: string;
  /** The text of the all-healthy digest, unless that is withheld. */
  allHealthy?: string;
}

/** Ends a period with its review, unless another replica has. */
export function closePeriod(read: Read, { allHealthy, ...review }: Review): NewEvent[] {
  const period = read(periodStream, INSTALLATION);
  if (period && period.from !== review.from) return [];
  const { from, until } = review;
  const digests: EventData['digest.composed'][] = [{ digest_id: derivedId('dig', from), ...review }];
  if (allHealthy !== undefined)
    digests.push({ digest_id: derivedId('dig', from, 'healthy'), from, until, text: allHealthy, all_healthy: true });
  return digests.map((data) => ({ type: 'digest.composed', subject: INSTALLATION, data }));
}
