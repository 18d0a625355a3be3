import {
  LIMITS,
  NAME,
  Refusal,
  mapStrings,
  storable,
  type Fact,
  type NewEvent,
  type Read,
  type StreamKind,
} from '#libs/contracts';
import { traceOf } from '#libs/platform';
import type { Append, MovedStream } from './append';
import type { SnapshotCache } from './snapshot-cache';
import { streamName } from './streams';

/** A command on its way into the log. */
export interface Pending {
  decide(read: Read, now: Date): NewEvent[];
  reply(read: Read, events: Fact[]): unknown;
  traceparent: string | undefined;
  resolve(value: unknown): void;
  reject(error: unknown): void;
  conflicts: number;
  /** It shared a group that the database refused, and now tries without company. */
  alone: boolean;
}

/** A stream as this group sees it. Streams that one command touches are joined into a unit. */
interface Stream {
  kind: StreamKind<unknown>;
  name: string;
  generation: number;
  trip: number;
  before: unknown;
  state: unknown;
  written: boolean;
  snapshot: string;
  unit: Unit;
}

interface Unit {
  number: number;
  joined?: Unit;
  failed?: boolean;
}

interface Decided {
  pending: Pending;
  unit: Unit;
  events: { fact: Fact; json: string }[];
  settle(): void;
}

/** How JSON writes a NUL or a lone surrogate, which PostgreSQL cannot give back. */
const UNSTORABLE = /\\u(0000|d[89a-f])/;
const STREAM_ID = /^[\w./-]{1,200}$/;

function rootOf(unit: Unit): Unit {
  let root = unit;
  while (root.joined) root = root.joined;
  if (root !== unit) unit.joined = root;
  return root;
}

/**
 * The commands that share one round trip. Each is decided on the cached snapshots and on what the commands before it
 * appended. A stream that is not cached is taken to be empty: if it is not, the guard answers with its snapshot.
 */
export class Group {
  bytes = 0;
  readonly decided: Decided[] = [];
  private readonly streams = new Map<string, Stream>();
  private readonly time: string;

  constructor(
    private readonly kinds: readonly StreamKind<unknown>[],
    private readonly cache: SnapshotCache,
    private readonly trip: number,
    private readonly now: Date,
  ) {
    this.time = now.toISOString();
  }

  add(pending: Pending): void {
    const unit: Unit = { number: this.decided.length };
    const staged = new Map<Stream, unknown>();
    const touched: Stream[] = [];
    const open = (kind: StreamKind<unknown>, id: string): Stream => {
      const stream = this.open(kind, id);
      touched.push(stream);
      return stream;
    };
    const stateOf = (stream: Stream): unknown => (staged.has(stream) ? staged.get(stream) : stream.state);
    const read = ((kind: StreamKind<unknown>, id: string) => stateOf(open(kind, id))) as Read;

    let events: Decided['events'] = [];
    let settle: () => void;
    try {
      events = pending.decide(read, this.now).map((event) => this.stamp(event, pending));
      const facts = events.map(({ fact }) => fact);
      for (const fact of facts) {
        for (const kind of this.kinds) {
          for (const id of kind.idsOf(fact)) {
            const stream = open(kind, id);
            staged.set(stream, kind.evolve(stateOf(stream), fact, id));
          }
        }
      }
      const reply = pending.reply(read, facts);
      settle = () => pending.resolve(reply);
    } catch (error) {
      // A refusal may rest on a stale snapshot, so it too waits for the guard.
      events = [];
      staged.clear();
      settle = () => pending.reject(error);
    }

    const justConfirmed = (stream: Stream): boolean => stream.trip === this.trip - 1 && !stream.written;
    if (events.length === 0 && pending.conflicts > 0 && touched.every(justConfirmed)) return settle();

    for (const [stream, state] of staged) {
      stream.state = state;
      stream.written = true;
    }
    for (const stream of touched) this.join(stream, unit);
    for (const { json } of events) this.bytes += json.length;
    this.decided.push({ pending, unit, events, settle });
  }

  toAppend(): Append {
    const append: Append = { time: this.time, guards: [], events: [], writes: [] };
    for (const { unit, events } of this.decided) {
      const { number } = rootOf(unit);
      for (const { fact, json } of events) {
        append.events.push({
          unit: number,
          type: fact.type,
          subject: fact.subject,
          traceparent: fact.traceparent,
          json,
        });
      }
    }
    for (const stream of this.streams.values()) {
      const { kind, name, generation, before, state } = stream;
      const unit = rootOf(stream.unit).number;
      if (unit < 0) continue;
      append.guards.push({ unit, name, generation });
      if (!stream.written) continue;
      stream.snapshot = JSON.stringify(state);
      const leased = kind.leasedAttempt?.(state) ?? 0;
      const lease = leased === (kind.leasedAttempt?.(before) ?? 0) ? null : leased;
      append.writes.push({
        unit,
        name,
        generation,
        dueAt: kind.dueAt?.(state) ?? null,
        snapshot: stream.snapshot,
        lease,
      });
    }
    return append;
  }

  /** Answers the commands that were committed, and returns those that must be decided again. */
  settle(moved: MovedStream[]): Pending[] {
    const { trip } = this;
    for (const [name, generation, snapshot] of moved) {
      rootOf((this.streams.get(name) as Stream).unit).failed = true;
      this.streams.delete(name);
      const state: unknown = snapshot === null ? undefined : JSON.parse(snapshot);
      this.cache.set(name, { generation, state, trip }, { size: snapshot?.length ?? 1 });
    }
    for (const { name, generation, state, written, snapshot, unit } of this.streams.values()) {
      const root = rootOf(unit);
      if (root.number < 0) continue;
      if (written && !root.failed) {
        this.cache.set(name, { generation: generation + 1, state, trip }, { size: snapshot.length });
        continue;
      }
      const cached = this.cache.peek(name);
      if (cached) cached.trip = trip;
      else if (generation === 0) this.cache.set(name, { generation, state: undefined, trip }, { size: 1 });
    }
    const again: Pending[] = [];
    for (const decided of this.decided) {
      if (rootOf(decided.unit).failed) again.push(decided.pending);
      else decided.settle();
    }
    return again;
  }

  private open(kind: StreamKind<unknown>, id: string): Stream {
    const name = streamName(kind, id);
    let stream = this.streams.get(name);
    if (stream) return stream;
    if (!STREAM_ID.test(id)) throw new Refusal('not_found', `No ${kind.name} has such a name.`);
    const { generation = 0, state = kind.initial, trip = -1 } = this.cache.get(name) ?? {};
    stream = { kind, name, generation, trip, before: state, state, written: false, snapshot: '', unit: NO_UNIT };
    this.streams.set(name, stream);
    return stream;
  }

  private join(stream: Stream, unit: Unit): void {
    if (stream.unit === NO_UNIT) {
      stream.unit = unit;
      return;
    }
    const theirs = rootOf(stream.unit);
    const ours = rootOf(unit);
    if (theirs !== ours) ours.joined = theirs;
  }

  private stamp(event: NewEvent, pending: Pending): { fact: Fact; json: string } {
    const { type, subject } = event;
    let { data } = event;
    let json = JSON.stringify(data);
    if (UNSTORABLE.test(json)) {
      data = mapStrings(data, storable);
      json = JSON.stringify(data);
    }
    if (json.length * 3 > LIMITS.eventBytes && Buffer.byteLength(json) > LIMITS.eventBytes) {
      throw new Refusal('too_large', `A ${type} event may hold at most ${LIMITS.eventBytes} bytes.`);
    }
    if (!NAME.test(subject)) throw new Error(`The subject of a ${type} event is not a name.`);
    const traceparent = event.traceparent ?? pending.traceparent ?? traceOf();
    return { fact: { type, subject, data, time: this.time, traceparent } as Fact, json };
  }
}

/** Of a stream that only commands which needed no round trip have read. */
const NO_UNIT: Unit = { number: -1 };
