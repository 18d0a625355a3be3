import { Heap } from 'heap-js';
import type { Assignment } from '#libs/contracts';

export interface Slot {
  assignment: Assignment;
  slot: number;
  /** When its window closes. */
  until: number;
  /** The slots before it that were passed over. */
  missed: number;
}

interface Entry {
  assignment: Assignment;
  firstAt: number;
  slot: number;
  dueAt: number;
  /** It has had a slot, so one that it lacks was missed. */
  running: boolean;
}

/** Time to hand an attempt in. With less than this left, a slot that began long ago is not worth starting. */
const MARGIN_MS = 1000;
/** A check that was made this much before its slot is as good as one on time. */
const SLACK_MS = 1000;

const keyOf = ({ monitor, probe }: { monitor: string; probe: string }): string => `${monitor} ${probe}`;

/** Which slot of which probe is next. Slots that are due wait here too, so a backlog takes no memory. */
export class Timetable {
  private entries = new Map<string, Entry>();
  private readonly heap = new Heap<Entry>((a, b) => a.dueAt - b.dueAt);
  private askedAt = -Infinity;

  /** Replaces all assignments. One whose revision is unchanged keeps its place. */
  assign(assignments: Assignment[]): void {
    const entries = new Map<string, Entry>();
    for (const assignment of assignments) {
      const firstAt = Date.parse(assignment.first_slot_at);
      if (Number.isNaN(firstAt) || !(assignment.interval_ms > 0)) continue;
      const key = keyOf(assignment);
      const known = this.entries.get(key);
      const same = known?.assignment.revision === assignment.revision && known.firstAt === firstAt;
      entries.set(
        key,
        same ? { ...known, assignment } : { assignment, firstAt, slot: 0, dueAt: firstAt, running: false },
      );
    }
    this.entries = entries;
    this.heap.init([...entries.values()]);
  }

  find(probe: { monitor: string; probe: string }): Assignment | undefined {
    return this.entries.get(keyOf(probe))?.assignment;
  }

  get nextAt(): number {
    return this.heap.peek()?.dueAt ?? Infinity;
  }

  /** The slot that has waited longest. A check shows the present, so it counts for the newest slot that has begun. */
  take(now: number): Slot | undefined {
    if (now < this.askedAt - SLACK_MS) this.rewind(now);
    this.askedAt = now;
    for (let entry = this.heap.peek(); entry && entry.dueAt <= now; entry = this.heap.peek()) {
      const { assignment, firstAt } = entry;
      const { interval_ms, window_ms } = assignment;
      const slot = Math.max(entry.slot, Math.floor((now - firstAt) / interval_ms));
      const missed = entry.running ? slot - entry.slot : 0;
      const until = firstAt + slot * interval_ms + window_ms;
      entry.slot = slot + 1;
      entry.dueAt = firstAt + entry.slot * interval_ms;
      entry.running = true;
      this.heap.replace(entry);
      if (until - now > Math.min(MARGIN_MS, window_ms / 2)) return { assignment, slot, until, missed };
    }
    return undefined;
  }

  /** The clock was set back. Slots that were taken while it was ahead are still to come, and need their checks. */
  private rewind(now: number): void {
    for (const entry of this.entries.values()) {
      const { firstAt, assignment } = entry;
      const coming = Math.max(Math.floor((now - firstAt) / assignment.interval_ms) + 1, 0);
      if (coming >= entry.slot) continue;
      Object.assign(entry, { slot: coming, dueAt: firstAt + coming * assignment.interval_ms, running: false });
    }
    this.heap.init([...this.entries.values()]);
  }
}
