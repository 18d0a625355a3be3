import type { Fact, NewEvent } from './events';

/** Folds events into one state for each id. The streams in the log and the read models are both folds. */
export interface Fold<State, Event = Fact> {
  readonly initial: State;
  /** The ids whose state this event changes. One event may belong to several. */
  idsOf(event: Event): readonly string[];
  evolve(state: State, event: Event, id: string): State;
}

/** One kind of stream in the log. Its state is its snapshot, so it is plain JSON of a bounded size. */
export interface StreamKind<State> extends Fold<State> {
  readonly name: string;
  /** When the stream next needs someone. It is stored with the snapshot, as a timer that survives a restart. */
  dueAt?(state: State): string | null;
  /**
   * A time no later than `dueAt` that moves less often, and is stored in its place: a row whose timer stays is rewritten
   * without its indexes. Whoever acts on such a timer asks `dueAt` first.
   */
  roughlyDueAt?(state: State): string | null;
  /** A quicker way to what `JSON.stringify` makes of a state, for a stream that is written very often. */
  toJson?(state: State): string;
  /** The number of the attempt that must hold a lease in this state. */
  leasedAttempt?(state: State): number | null;
  /** Whether the process that wrote this state is likely to decide on it again. Default: yes. */
  isWorthCaching?(state: State): boolean;
}

/** Gives a decision the state of any stream. Each stream that it reads guards its append. */
export type Read = <State>(kind: StreamKind<State>, id: string) => State;

export type Decide<Command> = (read: Read, command: Command, now: Date) => NewEvent[];

export const NO_IDS: readonly string[] = [];
