import { Injectable, type OnApplicationBootstrap, type OnModuleDestroy } from '@nestjs/common';
import type { LoggedEvent, Read } from '#libs/contracts';
import { allStreams, Database, EventLog, headOf, LogTail, parseEvent, type StoredEvent } from '#libs/event-log';
import { CREATED_TYPES } from '#libs/outputs';
import { Loops, type Loop } from '#libs/platform';
import {
  followRunner,
  hasTriggers,
  LISTENER_CHANGES,
  Listeners,
  listenerStream,
  matchEvent,
  triggersIn,
  type Listener,
  type ListenerChange,
} from '#libs/triggers';
import { advanceMatcher, matchedThrough } from './matcher-cursor';

/** The queue shows each of these as pending until the cursor has passed it. */
export const QUEUE_ARRIVALS = ['event.published', ...CREATED_TYPES];

/** With no listener it is woken by a save. This is for one that another replica heard of and did not live to follow. */
const DORMANT_MS = 15_000;
/** A cursor that is behind only repeats events, and a repeat appends nothing. */
const CURSOR_MS = 2000;
/** The log ends before its place, as after a restore. It starts over this much later. */
const RESTORED_MS = 200;
const BATCH_EVENTS = 4000;
const CHANGES = new Set<string>(LISTENER_CHANGES);

interface Place {
  position: number;
  listeners: Listeners;
  saved: { position: number; at: number };
}

/**
 * Matches the log's events, in order, against triggers and chains. It follows the log and not the scheduler's consumer,
 * whose types are fixed, since a save changes what the very next event may start. Every replica does this, and the
 * guard on an event's entry lets one of them win.
 */
@Injectable()
export class Matcher implements OnApplicationBootstrap, OnModuleDestroy {
  private loop: Loop | undefined;
  private place: Place | undefined;

  constructor(
    private readonly database: Database,
    private readonly tail: LogTail,
    private readonly log: EventLog,
    private readonly loops: Loops,
  ) {}

  onApplicationBootstrap(): void {
    this.loop = this.loops.start('matcher', async () => {
      const place = this.place ?? (await this.resume());
      // After a failure it starts over from what is stored, as the database may come back restored.
      this.place = undefined;
      return this.step(place);
    });
  }

  async onModuleDestroy(): Promise<void> {
    const stopped = this.loop?.stop();
    const hints = setInterval(this.tail.hint, 20);
    await stopped;
    clearInterval(hints);
  }

  wake(): void {
    this.loop?.wake();
  }

  /** The cursor comes first: a listener that is newer than it ignores the events up to its own position. */
  private async resume(): Promise<Place> {
    const position = await matchedThrough(this.database);
    const listeners = new Listeners();
    for await (const page of allStreams(this.database, listenerStream))
      for (const { state } of page) listeners.set(state as Listener);
    return { position, listeners, saved: { position, at: 0 } };
  }

  private async step(place: Place): Promise<number> {
    const isDormant = place.listeners.isEmpty && !(await this.skipToListener(place));
    const events = isDormant ? [] : await this.tail.after(place.position, BATCH_EVENTS);
    if (events.length === 0 && (await this.head()) < place.position) return RESTORED_MS;
    await this.match(events, place.listeners);
    place.position += events.length;
    // An erasure changes listeners behind its back, so it starts over from what is stored.
    if (events.some(({ type }) => type === 'erasure.recorded'))
      return advanceMatcher(this.database, place.position).then(() => 0);

    const isAwaited = isDormant || events.some(({ type }) => QUEUE_ARRIVALS.includes(type));
    if (place.position > place.saved.position && (isAwaited || Date.now() - place.saved.at > CURSOR_MS)) {
      await advanceMatcher(this.database, place.position);
      place.saved = { position: place.position, at: Date.now() };
    }
    // Asleep, it would not notice a restore, so it keeps no place then.
    if (isDormant) return DORMANT_MS;
    this.place = place;
    return 0;
  }

  /** Moves to just before the next save that has a trigger or a chain. With none, it moves to the head and says so. */
  private async skipToListener(place: Place): Promise<boolean> {
    const head = await headOf(this.database);
    if (head <= place.position) return false;
    const [save] = await this.database.query<{ position: number }>(
      `select position from events where position > $1 and position <= $2 and type = 'runner.saved'
         and (data -> 'definition')::jsonb ?| '{on,chain}' order by position limit 1`,
      [place.position, head],
    );
    place.position = save ? save.position - 1 : head;
    return save !== undefined;
  }

  private head(): Promise<number> {
    return this.database.quiet.keep('head', () => headOf(this.database));
  }

  /** Neighbouring matches share a commit, and so do neighbouring changes. The one kind never overtakes the other. */
  private async match(events: StoredEvent[], listeners: Listeners): Promise<void> {
    let matched: LoggedEvent[] = [];
    const changes = new Map<string, ListenerChange>();
    const startRuns = async (): Promise<void> => {
      await Promise.all(matched.map((event) => this.start(event, listeners)));
      matched = [];
    };
    const follow = async (): Promise<void> => {
      await startRuns();
      await Promise.all([...changes.values()].map((change) => this.follow(change, listeners)));
      changes.clear();
    };
    for (const event of events) {
      const isChange = CHANGES.has(event.type);
      if (changes.size > 0 && (!isChange || changes.has(event.subject) || listeners.mayWant(event))) await follow();
      if (!event.imported && listeners.mayWant(event)) matched.push(parseEvent(event));
      if (!isChange) continue;
      const change = parseEvent(event) as ListenerChange;
      if (listeners.has(event.subject) || (change.type === 'runner.saved' && hasTriggers(triggersIn(change))))
        changes.set(event.subject, change);
    }
    await follow();
  }

  private async start(event: LoggedEvent, listeners: Listeners): Promise<void> {
    const matches = listeners.matches(event);
    if (matches.length > 0) await this.log.execute(matchEvent, { event, matches }, { traceparent: event.traceparent });
  }

  private async follow(change: ListenerChange, listeners: Listeners): Promise<void> {
    const reply = (read: Read): Listener | null => read(listenerStream, change.subject);
    const listener = await this.log.execute(followRunner, change, { reply });
    if (listener) listeners.set(listener);
  }
}
