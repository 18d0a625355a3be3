// Deletes a day's attempts, once the log has all that a replay would have made of them.
import { setTimeout as delay } from 'node:timers/promises';
import { INSTALLATION, type LatencyHour, type LoggedEvent } from '#libs/contracts';
import { cursorOf, eventsAt, headOf, inTransaction, rewriteLog, type EventLog, type Sql } from '#libs/event-log';
import { attemptsByMonitor } from '#libs/monitors';
import { BLOCK, LIVE_SCHEMA, withBatch } from '#libs/read-models';
import { DAY_MS } from '#libs/runs';
import { checkpointMonitor, startOfDay } from '#libs/storage';

const HOUR_MS = 3_600_000;
const PAGE_BATCHES = 100;
const MONITORS_AT_ONCE = 200;
const PROJECTOR_PATIENCE_MS = 30_000;
const BATCHES = "events where type = 'attempts.recorded'";

interface Day {
  from: Date;
  until: Date;
  /** The position of its last batch. */
  last: number;
}

/** The first day with attempts that starts at or after `from`, and ends by `cutoff`. */
export async function nextDay(sql: Sql, from: Date, cutoff: Date): Promise<Day | undefined> {
  const [oldest] = await sql.query<{ time: Date }>(
    `select time from ${BATCHES} and time >= $1 and time < $2 order by time limit 1`,
    [from, cutoff],
  );
  if (!oldest) return undefined;
  const start = startOfDay(oldest.time.getTime());
  const day = { from: new Date(start), until: new Date(start + DAY_MS) };
  // Without the fence, the planner looks for the maximum by walking the whole log backwards.
  const [newest] = await sql.query<{ last: number }>(
    `select max(position) as last from (select position from ${BATCHES} and time >= $1 and time < $2 offset 0) day`,
    [day.from, day.until],
  );
  return { ...day, last: newest?.last ?? 0 };
}

/** The projector sums attempts a block at a time, so it has passed them only at the end of theirs. */
export function isPassed({ last }: Day, passed: number, projector: number): boolean {
  return last <= Math.min(passed, projector - (projector % BLOCK));
}

export class AttemptExpiry {
  /** One checkpoint does for all the days of a sweep. */
  private readonly checkpointed = new Set<string>();

  constructor(
    private readonly sql: Sql,
    private readonly log: EventLog,
    private readonly stopping: AbortSignal,
  ) {}

  /** A day goes in one transaction. So after a crash its rollups are made again from all of it, and say the same. */
  async expire(day: Day): Promise<void> {
    const { sql, log } = this;
    const rollups = [...(await this.rollUp(day))];
    for (let at = 0; at < rollups.length; at += MONITORS_AT_ONCE) {
      this.stopping.throwIfAborted();
      await Promise.all(rollups.slice(at, at + MONITORS_AT_ONCE).map(([monitor, hours]) => this.keep(monitor, hours)));
    }
    await log.record({
      type: 'retention.attempts_expired',
      subject: INSTALLATION,
      data: { until: day.until.toISOString() },
    });
    await this.awaitProjector(await headOf(sql));
    await inTransaction(sql, () =>
      rewriteLog(sql, 'retention', () =>
        sql.query(
          `with deleted as (delete from ${BATCHES} and time >= $1 and time < $2 and position <= $3 returning position)
           delete from ${LIVE_SCHEMA}.batches using deleted where batches.position = deleted.position`,
          [day.from, day.until, day.last],
        ),
      ),
    );
  }

  /** Each monitor's hours. They wait as JSON, which takes a fraction of the memory. */
  private async rollUp({ from, until, last }: Day): Promise<Map<string, string[]>> {
    const rollups = new Map<string, string[]>();
    for (let start = from.getTime(); start < until.getTime(); start += HOUR_MS) {
      const hours = new Map<string, LatencyHour>();
      for await (const batch of this.batchesOfHour(start, last)) {
        for (const monitor of attemptsByMonitor(batch).keys())
          hours.set(monitor, withBatch(hours.get(monitor) ?? null, batch, monitor));
      }
      for (const [monitor, hour] of hours)
        rollups.set(monitor, [...(rollups.get(monitor) ?? []), JSON.stringify(hour)]);
    }
    return rollups;
  }

  private async *batchesOfHour(start: number, last: number): AsyncGenerator<LoggedEvent<'attempts.recorded'>> {
    const found = await this.sql.query<{ position: number }>(
      `select position from ${BATCHES} and time >= $1 and time < $2`,
      [new Date(start), new Date(start + HOUR_MS)],
    );
    const positions = found.map(({ position }) => position).filter((position) => position <= last);
    for (let at = 0; at < positions.length; at += PAGE_BATCHES) {
      this.stopping.throwIfAborted();
      const page = await eventsAt(this.sql, positions.slice(at, at + PAGE_BATCHES));
      yield* page as LoggedEvent<'attempts.recorded'>[];
    }
  }

  private async keep(monitor: string, texts: string[]): Promise<void> {
    const hours = texts.map((text) => JSON.parse(text) as LatencyHour);
    await this.log.record({ type: 'monitor.rolled_up', subject: monitor, data: { monitor, hours } });
    if (!this.checkpointed.has(monitor)) await this.log.execute(checkpointMonitor, monitor);
    this.checkpointed.add(monitor);
  }

  /** A replay goes as far as the projector has come, so that must include the rollups. */
  private async awaitProjector(position: number): Promise<void> {
    const deadline = Date.now() + PROJECTOR_PATIENCE_MS;
    while ((await cursorOf(this.sql, 'projector')) < position) {
      if (Date.now() > deadline) throw new Error('The projector has not taken the rollups, so no attempt was deleted.');
      await delay(50, undefined, { signal: this.stopping });
    }
  }
}
