import type { EventFilter } from '#libs/contracts';
import { cloudEventJson, parseEvent, type LogTail, type StoredEvent } from '#libs/event-log';
import type { EventStream } from '../http/event-stream';

const KEEP_ALIVE_MS = 10_000;

/** Writes the log's events to one reader, at that reader's own pace, until it goes away or its token is revoked. */
export async function followLog(
  tail: LogTail,
  stream: EventStream,
  after: number,
  filter: EventFilter,
  tokenId: string | undefined,
): Promise<void> {
  const matches = matcher(filter);
  let position = after;
  let wroteAt = 0;
  let text = '';
  while (!stream.closed.aborted) {
    // A keep-alive carries the position reached, so that a reader whose filter matched nothing still resumes from here.
    if (text === '' && Date.now() - wroteAt > KEEP_ALIVE_MS) text = `: keep-alive\nid: ${position}\n\n`;
    if (text !== '') {
      await stream.write(text);
      wroteAt = Date.now();
    }
    const events = await tail.after(position);
    if (events.some((event) => revokes(event, tokenId))) return;
    position += events.length;
    text = events
      .filter((event) => !event.imported && matches(event))
      .map((event) => `id: ${event.position}\ndata: ${cloudEventJson(event)}\n\n`)
      .join('');
  }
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
