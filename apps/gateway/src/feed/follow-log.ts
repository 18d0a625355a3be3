import type { EventFilter } from '#libs/contracts';
import { cloudEventJson, parseEvent, type LogTail, type StoredEvent } from '#libs/event-log';
import type { EventStream } from '../http/event-stream';

const KEEP_ALIVE_MS = 10_000;
/** A slow reader holds the bytes of one piece, not of a page. */
const PIECE_EVENTS = 128;

/** By its first event, each piece as its first reader got it. One filter only, so that many different ones cannot multiply its memory. */
const encoded = new WeakMap<StoredEvent, { key: string; bytes: Buffer }>();

/** Writes the log's events to one reader, at that reader's own pace, until it goes away or its token is revoked. */
export async function followLog(
  tail: LogTail,
  stream: EventStream,
  after: number,
  filter: EventFilter,
  tokenId: string | undefined,
): Promise<void> {
  let position = after;
  let wroteAt = 0;
  const write = async (text: string | Buffer): Promise<void> => {
    if (text.length === 0 || stream.closed.aborted) return;
    await stream.write(text);
    wroteAt = Date.now();
  };
  while (!stream.closed.aborted) {
    // A keep-alive carries the position reached, so that a reader whose filter matched nothing still resumes from here.
    if (Date.now() - wroteAt > KEEP_ALIVE_MS) await write(`: keep-alive\nid: ${position}\n\n`);
    const events = await tail.afterInTurn(position);
    if (events.some((event) => revokes(event, tokenId))) return;
    for (const piece of piecesOf(events, position)) await write(messagesFor(piece, filter));
    position += events.length;
  }
}

/** They end at the same positions for every reader, wherever its page began. */
function* piecesOf(events: StoredEvent[], after: number): Generator<StoredEvent[]> {
  for (let start = 0, end; start < events.length; start = end) {
    end = start + PIECE_EVENTS - ((after + start) % PIECE_EVENTS);
    yield events.slice(start, end);
  }
}

/** Readers with one filter share a piece's bytes. */
function messagesFor(events: StoredEvent[], filter: EventFilter): Buffer {
  const [first] = events;
  const key = JSON.stringify([events.length, filter.type, filter.subject]);
  const known = first && encoded.get(first);
  if (known?.key === key) return known.bytes;
  const matches = matcher(filter);
  const messages = events
    .filter((event) => !event.imported && matches(event))
    .map((event) => `id: ${event.position}\ndata: ${cloudEventJson(event)}\n\n`);
  const bytes = Buffer.from(messages.join(''));
  if (first && !known) encoded.set(first, { key, bytes });
  return bytes;
}

function revokes(event: StoredEvent, tokenId: string | undefined): boolean {
  return event.type === 'token.revoked' && parseEvent<'token.revoked'>(event).data.token_id === tokenId;
}

function matcher({ type, subject }: EventFilter): (event: StoredEvent) => boolean {
  const types = type?.split(',');
  const subjects = subject?.split(',');
  const hasType = (event: StoredEvent, wanted: string): boolean =>
    wanted.endsWith('*') ? event.type.startsWith(wanted.slice(0, -1)) : event.type === wanted;
  return (event) =>
    (subjects?.includes(event.subject) ?? true) && (types?.some((wanted) => hasType(event, wanted)) ?? true);
}
