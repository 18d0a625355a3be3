import type { Decide, LoggedEvent, NewEvent, Read, RunnerDefinition, StreamKind } from '#libs/contracts';

const TRACEPARENT = `00-${'1'.repeat(32)}-${'1'.repeat(16)}-00`;

/** A log in memory, for testing decisions. Like the real one, it keeps events and snapshots as JSON. */
export class Scenario {
  readonly history: LoggedEvent[] = [];
  private readonly snapshots = new Map<string, string>();

  constructor(
    private readonly kinds: readonly StreamKind<unknown>[],
    /** The time of the next decision, in milliseconds since the epoch. */
    public now: number,
  ) {}

  readonly read: Read = <State>(kind: StreamKind<State>, id: string): State => {
    const snapshot = this.snapshots.get(`${kind.name}/${id}`);
    return snapshot === undefined ? kind.initial : (JSON.parse(snapshot) as State);
  };

  /** Appends events that need no decision, and gives them as they are logged. */
  given(...events: NewEvent[]): LoggedEvent[] {
    return events.map((event) => this.append(event));
  }

  /** Decides a command, and gives the events that it appended. */
  when<Command>(decide: Decide<Command>, command: Command): LoggedEvent[] {
    return decide(this.read, command, new Date(this.now)).map((event) => this.append(event));
  }

  private append(event: NewEvent): LoggedEvent {
    const stamp = { position: this.history.length + 1, time: new Date(this.now).toISOString() };
    const logged = JSON.parse(JSON.stringify({ traceparent: TRACEPARENT, ...event, ...stamp })) as LoggedEvent;
    for (const kind of this.kinds) {
      for (const id of kind.idsOf(logged)) {
        this.snapshots.set(`${kind.name}/${id}`, JSON.stringify(kind.evolve(this.read(kind, id), logged, id)));
      }
    }
    this.history.push(logged);
    return logged;
  }
}

/** A checked runbook, with the defaults filled in. */
export function definitionOf(runner: string, keys: Partial<RunnerDefinition> = {}): RunnerDefinition {
  return {
    runner,
    builtin: 'noop',
    timezone: 'UTC',
    catch_up: 'latest',
    pool: 'default',
    max_runtime_seconds: 300,
    retry_lost: false,
    time_bounded: true,
    alerts: { page_within: 3 * 3600, stopped_after: 3 },
    ...keys,
  };
}
