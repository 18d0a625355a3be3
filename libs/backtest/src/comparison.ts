// Pairs the pages of two simulations. Two are the same page when their incidents were open at the same time.
import {
  BACKTEST_LIMITS,
  Refusal,
  type BacktestPage,
  type BacktestResult,
  type Incident,
  type IncidentClass,
} from '#libs/contracts';
import type { Witness } from './alerter';

type Side = 'before' | 'after';

interface Page {
  incident_id: string;
  at: number;
  opened: number;
  resolved: number;
}

/** The pages of one cause that are not paired yet. */
interface Thread extends Record<Side, Page[]> {
  subject: string;
  class: IncidentClass;
}

type Differences = Pick<BacktestResult, 'added' | 'dropped' | 'moved'>;

const iso = (time: number): string => new Date(time).toISOString();
const threadOf = ({ subject, class: name, dependency }: Incident): string => `${subject} ${name} ${dependency}`;
const inOrder = (a: BacktestPage, b: BacktestPage): number =>
  `${a.at} ${a.subject} ${a.class}` < `${b.at} ${b.subject} ${b.class}` ? -1 : 1;

export class Comparison {
  readonly counts: Record<Side, number> = { before: 0, after: 0 };
  private readonly found: Differences = { added: [], dropped: [], moved: [] };
  private readonly threads = new Map<string, Thread>();

  constructor(
    private readonly since: number,
    private readonly until: number,
  ) {}

  witness(side: Side): Witness {
    return {
      paged: (incident, at) => {
        const { incident_id, subject, opened_at } = incident;
        const thread = this.threads.get(threadOf(incident)) ?? {
          subject,
          class: incident.class,
          before: [],
          after: [],
        };
        this.threads.set(threadOf(incident), thread);
        thread[side].push({ incident_id, at, opened: Date.parse(opened_at), resolved: Infinity });
        if (at >= this.since && at <= this.until) this.counts[side] += 1;
      },
      resolved: (incident, at) => {
        const page = this.threads.get(threadOf(incident))?.[side].at(-1);
        if (page?.incident_id === incident.incident_id) page.resolved = at;
      },
    };
  }

  /** Pairs and forgets the pages that no later one can belong with. */
  settle(isOpen: (subject: string, incidentClass: IncidentClass) => boolean): void {
    for (const [key, thread] of this.threads) {
      if (isOpen(thread.subject, thread.class)) continue;
      this.threads.delete(key);
      this.pair(thread);
    }
    const { added, dropped, moved } = this.found;
    if (added.length + dropped.length + moved.length <= BACKTEST_LIMITS.differences) return;
    throw new Refusal(
      'too_large',
      `The edits change more than ${BACKTEST_LIMITS.differences} pages. Try a shorter --since, or fewer files.`,
    );
  }

  end(): Differences {
    this.settle(() => false);
    const { added, dropped, moved } = this.found;
    return { added: added.sort(inOrder), dropped: dropped.sort(inOrder), moved: moved.sort(inOrder) };
  }

  private pair({ before, after, ...cause }: Thread): void {
    const { found, since } = this;
    const [was, is] = [new Set(before.map(({ at }) => at)), new Set(after.map(({ at }) => at))];
    const others = after.filter(({ at }) => !was.has(at));
    for (const page of before.filter(({ at }) => !is.has(at))) {
      const index = others.findIndex(({ opened, resolved }) => opened < page.resolved && page.opened < resolved);
      const [other] = index < 0 ? [] : others.splice(index, 1);
      if (Math.max(page.at, other?.at ?? 0) < since) continue;
      if (other) found.moved.push({ ...cause, at: iso(other.at), was_at: iso(page.at) });
      else found.dropped.push({ ...cause, at: iso(page.at) });
    }
    for (const { at } of others) if (at >= since) found.added.push({ ...cause, at: iso(at) });
  }
}
