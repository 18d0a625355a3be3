import type { Decide, Fact, LoggedEvent, NewEvent, Read, StreamKind } from '#libs/contracts';
import { healthStream } from '#libs/health';
import { incidentStream, remarkedStream, silenceStream, troubleStream } from '#libs/incidents';
import { monitorFileStream, monitorStream } from '#libs/monitors';
import { downtimeStream } from '#libs/pings';
import { gateStream, runbookStream, runnerStream, settingsStream } from '#libs/runs';
import { Timers } from './timers';

/** What the decisions about pages read. Notices are not among them: none is delivered here. */
const KINDS: StreamKind<unknown>[] = [
  settingsStream,
  runbookStream,
  runnerStream,
  gateStream,
  healthStream,
  monitorFileStream,
  monitorStream,
  downtimeStream,
  troubleStream,
  incidentStream,
  silenceStream,
  remarkedStream,
];

type OnDue = (id: string) => void;

/** A log in memory that keeps its snapshots and timers, and no events. */
export class World {
  /** In milliseconds since the epoch. */
  now = 0;
  readonly timers = new Timers();
  /** What was appended, and the alerter has not seen. */
  readonly news: LoggedEvent[] = [];
  private position = 0;
  private readonly states = new Map(KINDS.map((kind) => [kind, new Map<string, unknown>()]));
  private readonly clocks = new Map<StreamKind<unknown>, OnDue>();

  readonly read: Read = <State>(kind: StreamKind<State>, id: string): State =>
    (this.states.get(kind)?.get(id) as State | undefined) ?? kind.initial;

  all<State>(kind: StreamKind<State>): Map<string, State> {
    return this.states.get(kind) as Map<string, State>;
  }

  put<State>(kind: StreamKind<State>, id: string, state: State): void {
    this.all(kind).set(id, state);
    const onDue = this.clocks.get(kind);
    if (!onDue) return;
    const due = kind.dueAt?.(state);
    if (due) this.timers.set(`${kind.name}/${id}`, Date.parse(due), () => onDue(id));
    else this.timers.clear(`${kind.name}/${id}`);
  }

  /** From now on, the timers of this kind of stream come due. */
  serve(kind: StreamKind<unknown>, onDue: OnDue): void {
    this.clocks.set(kind, onDue);
    for (const [id, state] of this.all(kind)) this.put(kind, id, state);
  }

  /** Takes an event as it happened, and decides nothing on it. */
  remember(event: LoggedEvent): void {
    this.position = Math.max(this.position, event.position);
    this.fold(event);
  }

  append(events: NewEvent[]): void {
    if (events.length === 0) return;
    const time = new Date(this.now).toISOString();
    for (const { type, subject, data } of events) {
      const event = { type, subject, data, time, traceparent: '', position: ++this.position } as LoggedEvent;
      this.fold(event);
      this.news.push(event);
    }
  }

  execute<Command>(decide: Decide<Command>, command: Command): void {
    this.append(decide(this.read, command, new Date(this.now)));
  }

  private fold(event: Fact): void {
    for (const kind of KINDS) {
      for (const id of kind.idsOf(event)) this.put(kind, id, kind.evolve(this.read(kind, id), event, id));
    }
  }
}
