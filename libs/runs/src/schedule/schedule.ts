/** Slots at every multiple of a period, counted from the Unix epoch. */
export interface Interval {
  readonly kind: 'every';
  readonly periodMs: number;
}

/** Slots at the times of a zone's wall clock that match. Each list ascends and has no repeats. */
export interface Cron {
  readonly kind: 'cron';
  readonly timezone: string;
  readonly seconds: readonly number[];
  readonly minutes: readonly number[];
  readonly hours: readonly number[];
  readonly days: readonly number[];
  readonly months: readonly number[];
  /** Sunday is 0. */
  readonly weekdays: readonly number[];
  /** Neither day field starts with `*`, so a date needs to match only one of them. */
  readonly eitherDay: boolean;
  /** The minute or the hour starts with `*`, so skipped times do not run and repeated times run twice. */
  readonly followsRealTime: boolean;
}

export type Schedule = Interval | Cron;

export class ScheduleError extends Error {
  constructor(
    message: string,
    readonly fix: string,
  ) {
    super(message);
  }
}
