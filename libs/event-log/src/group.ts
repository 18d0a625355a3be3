import type { Decide, Fact, NewEvent, Read, StreamKind } from '#libs/contracts';
import { tracer, type Span } from '#libs/platform';
import { Append, type MovedStream } from './append';
import { firstSpan } from './first-span';
import type { CachedStream, SnapshotCache, Unit } from './snapshot-cache';
import { stamp } from './stamp';
import { timerOf } from './streams';

/** A command on its way into the log. */
export interface Pending {
  decide: Decide<unknown>;
  command: unknown;
  reply(read: Read, events: Fact[]): unknown;
  traceparent: string | undefined;
  resolve(value: unknown): void;
  reject(error: unknown): void;
  conflicts: number;
  /** It shared a group that the database refused, and now tries without company. */
  alone: boolean;
}

interface Decided extends Unit {
  pending: Pending;
  events: { fact: Fact; json: string }[];
  /** The traces that its events begin. They are sent only if it commits. */
  spans: Span[] | undefined;
  refused: boolean;
  /** Its reply, or why it was refused. */
  answer: unknown;
}

function rootOf(unit: Unit): Unit {
  let root = unit;
  while (root.joined) root = root.joined;
  if (root !== unit) unit.joined = root;
  return root;
}

function answer({ pending, refused, answer, spans }: Decided): void {
  if (refused) return pending.reject(answer);
  spans?.forEach((span) => span.end());
  pending.resolve(answer);
}

function beginTrace(decided: Decided, event: NewEvent): string | undefined {
  const spans = tracer();
  const span = spans && firstSpan(spans, event);
  if (span) (decided.spans ??= []).push(span);
  return span?.traceparent;
}

/** The commands that share one round trip. Each is decided on the cache, and on what those before it appended. */
export class Group {
  bytes = 0;
  readonly decided: Decided[] = [];
  private readonly streams: CachedStream[] = [];

  private readonly time: string;
  /** What the command being decided has opened, each with the state that it found. */
  private readonly touched: CachedStream[] = [];
  private readonly found: unknown[] = [];
  private readonly folded: CachedStream[] = [];

  constructor(
    private readonly kindsOf: (type: string) => readonly StreamKind<unknown>[],
    private readonly cache: SnapshotCache,
    private readonly trip: number,
    private readonly now: Date,
  ) {
    this.time = now.toISOString();
  }

  add(pending: Pending): void {
    const { touched, found, folded } = this;
    touched.length = found.length = folded.length = 0;
    const number = this.decided.length;
    const decided: Decided = {
      number,
      joined: undefined,
      failed: false,
      pending,
      events: [],
      spans: undefined,
      refused: false,
      answer: undefined,
    };
    try {
      decided.events = pending
        .decide(this.read, pending.command, this.now)
        .map((event) => stamp(event, this.time, pending.traceparent ?? beginTrace(decided, event)));
      const facts = decided.events.map(({ fact }) => fact);
      for (const fact of facts) this.fold(fact);
      decided.answer = pending.reply(this.read, facts);
      for (const stream of folded) stream.written = true;
    } catch (error) {
      // A refusal may rest on a stale snapshot, so it too waits for the guard.
      for (let index = touched.length - 1; index >= 0; index--) (touched[index] as CachedStream).state = found[index];
      Object.assign(decided, { events: [], refused: true, answer: error });
    }
    if (decided.events.length === 0 && pending.conflicts > 0 && touched.every(this.isJustConfirmed))
      return answer(decided);

    for (const stream of touched) {
      const theirs = rootOf((stream.unit ??= decided));
      const ours = rootOf(decided);
      if (theirs !== ours) ours.joined = theirs;
    }
    for (const { json } of decided.events) this.bytes += json.length;
    this.decided.push(decided);
  }

  toAppend(): Append {
    const append = new Append(this.time);
    for (const decided of this.decided) {
      for (const { fact, json } of decided.events) append.event(rootOf(decided).number, fact, json);
      decided.events = [];
    }
    for (const stream of this.streams) {
      const { kind, name, generation, committed, state, unit } = stream;
      if (!unit) continue;
      if (!stream.written) {
        append.guard(rootOf(unit).number, name, generation);
        continue;
      }
      const snapshot = kind.toJson?.(state) ?? JSON.stringify(state);
      stream.writtenChars = snapshot.length;
      const leased = kind.leasedAttempt?.(state) ?? 0;
      const lease = leased === (kind.leasedAttempt?.(committed) ?? 0) ? '' : leased;
      append.guard(rootOf(unit).number, name, generation, snapshot, timerOf(kind, state) ?? '', lease);
    }
    return append;
  }

  /** Answers the commands that were committed, and returns those that must be decided again. */
  settle(moved: MovedStream[]): Pending[] {
    const guarded = this.streams.filter(({ unit }) => unit !== undefined);
    for (const [number, generation, chars, state] of moved) {
      const stream = guarded[number - 1] as CachedStream;
      rootOf(stream.unit as Unit).failed = true;
      this.cache.update(stream, generation, state ?? stream.kind.initial, chars);
    }
    for (const stream of guarded) {
      const { kind, state, written } = stream;
      const { failed } = rootOf(stream.unit as Unit);
      stream.confirmedIn = this.trip;
      stream.unit = undefined;
      if (!written || failed) continue;
      if (kind.isWorthCaching?.(state) ?? true)
        this.cache.update(stream, stream.generation + 1, state, stream.writtenChars);
      else this.cache.forget(stream);
    }
    const again: Pending[] = [];
    for (const decided of this.decided) {
      if (rootOf(decided).failed) again.push(decided.pending);
      else answer(decided);
    }
    return again;
  }

  private readonly read = ((kind: StreamKind<unknown>, id: string) => this.open(kind, id).state) as Read;

  /** The previous round trip read it, and that began after the command arrived. */
  private readonly isJustConfirmed = (stream: CachedStream): boolean =>
    stream.confirmedIn === this.trip - 1 && !stream.written;

  private fold(fact: Fact): void {
    for (const kind of this.kindsOf(fact.type)) {
      for (const id of kind.idsOf(fact)) {
        const stream = this.open(kind, id);
        stream.state = kind.evolve(stream.state, fact, id);
        this.folded.push(stream);
      }
    }
  }

  private open(kind: StreamKind<unknown>, id: string): CachedStream {
    const stream = this.cache.get(kind, id);
    if (stream.openedIn !== this.trip) {
      stream.openedIn = this.trip;
      stream.state = stream.committed;
      stream.written = false;
      stream.unit = undefined;
      this.streams.push(stream);
    }
    this.touched.push(stream);
    this.found.push(stream.state);
    return stream;
  }
}
