import { Refusal, type StreamKind } from '#libs/contracts';
import { streamName } from './streams';

const MOST_STREAMS = 20_000;
const MOST_CHARS = 32 * 1024 * 1024;
const STREAM_ID = /^[\w./-]{1,200}$/;

/** Commands that share a stream, directly or through others. They commit or conflict together. */
export interface Unit {
  number: number;
  joined: Unit | undefined;
  failed: boolean;
}

/** What this process believes of a stream, and what the group being committed has made of it. */
export interface CachedStream {
  readonly kind: StreamKind<unknown>;
  readonly id: string;
  readonly name: string;
  generation: number;
  committed: unknown;
  chars: number;
  /** The round trip in which the database last confirmed it. */
  confirmedIn: number;
  /** The round trip whose group last opened it. The fields below belong to that group. */
  openedIn: number;
  state: unknown;
  written: boolean;
  writtenChars: number;
  unit: Unit | undefined;
}

/** The guard catches a stale entry, so nothing ever has to invalidate one. Entries leave only between groups. */
export class SnapshotCache {
  private readonly kinds = new Map<StreamKind<unknown>, Map<string, CachedStream>>();
  private streams = 0;
  private chars = 0;

  /** A stream that is not here is taken to be empty. If it is not, the guard answers with its snapshot. */
  get(kind: StreamKind<unknown>, id: string): CachedStream {
    let ofKind = this.kinds.get(kind);
    if (!ofKind) this.kinds.set(kind, (ofKind = new Map<string, CachedStream>()));
    let stream = ofKind.get(id);
    if (stream) return stream;
    if (!STREAM_ID.test(id)) throw new Refusal('not_found', `No ${kind.name} has such a name.`);
    const { initial } = kind;
    const name = streamName(kind, id);
    stream = {
      kind,
      id,
      name,
      generation: 0,
      committed: initial,
      chars: 0,
      confirmedIn: -1,
      openedIn: -1,
      state: initial,
      written: false,
      writtenChars: 0,
      unit: undefined,
    };
    ofKind.set(id, stream);
    this.streams += 1;
    return stream;
  }

  update(stream: CachedStream, generation: number, state: unknown, chars: number): void {
    this.chars += chars - stream.chars;
    stream.generation = generation;
    stream.committed = stream.state = state;
    stream.chars = chars;
  }

  forget(stream: CachedStream): void {
    this.kinds.get(stream.kind)?.delete(stream.id);
    this.streams -= 1;
    this.chars -= stream.chars;
  }

  /** When it is too full, keeps only what the last group used: that is what a repeated decision needs. */
  trim(lastTrip: number): void {
    if (this.streams <= MOST_STREAMS && this.chars <= MOST_CHARS) return;
    for (const ofKind of this.kinds.values()) {
      for (const stream of ofKind.values()) if (stream.openedIn < lastTrip) this.forget(stream);
    }
  }
}
