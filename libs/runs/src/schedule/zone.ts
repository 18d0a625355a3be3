import { FixedOffsetZone, IANAZone, type Zone as Rules } from 'luxon';
import { DAY_MS, SECOND_MS } from './duration';

/** The instant at which a zone's clocks change, and its offsets from UTC on either side, in milliseconds. */
interface ClockChange {
  readonly at: number;
  readonly before: number;
  readonly after: number;
}

const REMEMBERED_DAYS = 2000;
const ZONE_NAME = /^[a-z][a-z0-9_+/-]{1,63}$/;
// Intl also takes abbreviations that the tz database does not have, and reads BST as Bangladesh.
const THREE_LETTER_ZONES = new Set('utc uct gmt cet eet met wet est mst hst prc roc rok'.split(' '));

/**
 * A time zone's offsets. Asking Intl for one costs more than finding a slot, so they are remembered by the day.
 * No zone changes its clocks twice within two days.
 */
export class Zone {
  private readonly days = new Map<number, ClockChange>();

  constructor(private readonly rules: Rules) {}

  offsetAt(instant: number): number {
    const { at, before, after } = this.changeOn(Math.floor(instant / DAY_MS));
    return instant < at ? before : after;
  }

  /** The first change after `from`, up to and including `to`. The work grows with the days between them. */
  changeBetween(from: number, to: number): ClockChange | undefined {
    for (let day = Math.floor(from / DAY_MS); day * DAY_MS < to; day++) {
      const change = this.changeOn(day);
      if (change.before !== change.after && change.at > from && change.at <= to) return change;
    }
    return undefined;
  }

  private changeOn(day: number): ClockChange {
    let change = this.days.get(day);
    if (!change) {
      if (this.days.size >= REMEMBERED_DAYS) this.days.clear();
      change = this.bisect(day * DAY_MS, (day + 1) * DAY_MS);
      this.days.set(day, change);
    }
    return change;
  }

  /** With no change between the two instants, both offsets of the result are the same. */
  private bisect(early: number, late: number): ClockChange {
    const before = this.lookUp(early);
    const after = this.lookUp(late);
    while (before !== after && late - early > SECOND_MS) {
      const middle = early + Math.floor((late - early) / 2 / SECOND_MS) * SECOND_MS;
      if (this.lookUp(middle) === before) early = middle;
      else late = middle;
    }
    return { at: late, before, after };
  }

  private lookUp(instant: number): number {
    return Math.round(this.rules.offset(instant) * 60) * SECOND_MS;
  }
}

const zones = new Map<string, Zone>([['utc', new Zone(FixedOffsetZone.utcInstance)]]);

/** The zone of that name in the tz database, in any letter case. */
export function findZone(name: string): Zone | undefined {
  const folded = name.toLowerCase();
  if (!zones.has(folded) && isInDatabase(folded)) zones.set(folded, new Zone(IANAZone.create(folded)));
  return zones.get(folded);
}

export function isTimezone(name: string): boolean {
  return findZone(name) !== undefined;
}

function isInDatabase(name: string): boolean {
  return ZONE_NAME.test(name) && (name.length !== 3 || THREE_LETTER_ZONES.has(name)) && IANAZone.isValidZone(name);
}
