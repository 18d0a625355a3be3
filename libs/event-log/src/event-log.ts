import { setImmediate as nextTurn } from 'node:timers/promises';
import { Refusal, type Decide, type Fact, type NewEvent, type Read, type StreamKind } from '#libs/contracts';
import { concernedAmong } from './concerned';
import type { Sql } from './database';
import { Group, type Pending } from './group';
import { Outage } from './outage';
import { SnapshotCache } from './snapshot-cache';

const GROUP_COMMANDS = 1000;
const GROUP_BYTES = 4 * 1024 * 1024;
const MOST_WAITING = 100_000;
/** Each stream that a decision discovers costs one conflict, so this is far above what contention alone needs. */
const MOST_CONFLICTS = 5000;

interface ExecuteOptions<Reply> {
  traceparent?: string;
  /** Makes the answer from the streams as they stand after the command. */
  reply?: (read: Read, events: Fact[]) => Reply;
}

const theEvents = (_: Read, events: Fact[]): Fact[] => events;
const nothing = (): [] => [];

/** Decides commands against the log. Concurrent ones share a commit, and keep their order on each stream. */
export class EventLog {
  private waiting: Pending[] = [];
  private committing = false;
  private trip = 0;
  private cache = new SnapshotCache();
  private readonly kindsOf: (type: string) => readonly StreamKind<unknown>[];

  constructor(
    private readonly sql: Sql,
    readonly kinds: readonly StreamKind<unknown>[],
    readonly leaseMs: number,
  ) {
    this.kindsOf = concernedAmong(kinds);
  }

  /** Resolves once the decision is committed. It is decided again whenever a stream that it read has moved. */
  execute<Command, Reply = Fact[]>(
    decide: Decide<Command>,
    command: Command,
    { traceparent, reply }: ExecuteOptions<Reply> = {},
  ): Promise<Reply> {
    if (this.waiting.length >= MOST_WAITING) {
      return Promise.reject(new Outage(`${MOST_WAITING} commands are waiting for PostgreSQL already.`));
    }
    return new Promise((resolve, reject) => {
      this.waiting.push({
        decide: decide as Decide<unknown>,
        command,
        reply: reply ?? theEvents,
        traceparent,
        resolve,
        reject,
        conflicts: 0,
        alone: false,
      });
      if (!this.committing) void this.commitAll();
    });
  }

  /** Appends a fact that needs no decision. */
  async record(event: NewEvent): Promise<void> {
    await this.execute(() => [event], undefined);
  }

  /** Reads streams as they stand in the log now. */
  query<Reply>(reply: (read: Read) => Reply): Promise<Reply> {
    return this.execute(nothing, undefined, { reply });
  }

  private async commitAll(): Promise<void> {
    this.committing = true;
    do {
      // Commands that arrive in the same turn of the event loop join the group.
      await nextTurn();
      await this.commit(this.nextGroup());
    } while (this.waiting.length > 0);
    this.committing = false;
  }

  private nextGroup(): Group {
    this.cache.trim(this.trip);
    const group = new Group(this.kindsOf, this.cache, ++this.trip, new Date());
    let taken = 0;
    for (const pending of this.waiting) {
      if (pending.alone && taken > 0) break;
      group.add(pending);
      taken += 1;
      if (pending.alone || taken === GROUP_COMMANDS || group.bytes > GROUP_BYTES) break;
    }
    this.waiting = this.waiting.slice(taken);
    return group;
  }

  private async commit(group: Group): Promise<void> {
    if (group.decided.length === 0) return;
    try {
      const moved = await group.toAppend().commit(this.sql, this.leaseMs);
      // Its own notification comes later than the answers to these commands.
      if (group.bytes > 0) this.sql.quiet?.broken();
      const conflicted = group.settle(moved);
      const again = conflicted.filter((pending) => {
        if (++pending.conflicts < MOST_CONFLICTS) return true;
        pending.reject(new Refusal('too_many', 'Other changes kept getting in first. Try again.'));
        return false;
      });
      this.waiting = again.concat(this.waiting);
    } catch (error) {
      this.fail(
        group.decided.map(({ pending }) => pending),
        error,
      );
    }
  }

  private fail(members: Pending[], error: unknown): void {
    if (error instanceof Outage) {
      // The database may come back restored, with other states under the same generations.
      this.cache = new SnapshotCache();
      // Those behind fail too: none may overtake a command that its sender will repeat.
      for (const pending of members.concat(this.waiting.splice(0))) pending.reject(error);
    } else if (members.length === 1) {
      members[0]?.reject(error);
    } else {
      for (const pending of members) pending.alone = true;
      this.waiting = members.concat(this.waiting);
    }
  }
}
