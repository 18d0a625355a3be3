import { StringDecoder } from 'node:string_decoder';
import { createParser, type EventSourceMessage } from 'eventsource-parser';
import { METER_LIMITS } from '#libs/contracts';
import { isJson, objectIn, parseObject } from './json';
import type { PaidRoute, Reading } from './routes';

/** Reads the usage out of a reply as it passes. */
export interface ReplyReader {
  /** Gives what the client gets for this chunk. */
  pass(chunk: Buffer): Buffer | string;
  reading(): Reading;
}

const UNREAD: Reading = { usage: {}, final: false };

export function plainReader(): ReplyReader {
  const chunks: Buffer[] = [];
  let bytes = 0;
  return {
    pass(chunk) {
      bytes += chunk.length;
      if (bytes <= METER_LIMITS.replyBytes) chunks.push(chunk);
      return chunk;
    },
    reading() {
      const body = parseObject(Buffer.concat(chunks).toString());
      // A response that goes on in the background has not been billed yet.
      const isOver = body && body.status !== 'queued' && body.status !== 'in_progress';
      return isOver ? { id: body.id, usage: objectIn(body.usage), final: true } : UNREAD;
    },
  };
}

/** An event as it would be had its usage not been asked for. */
function withoutUsage({ event, id, data }: EventSourceMessage): string {
  const { usage, ...chunk } = (data.includes('"usage"') && parseObject(data)) || {};
  if (isJson(usage) && !(chunk.choices as unknown[] | undefined)?.length) return '';
  const text = usage === null ? JSON.stringify(chunk) : data.replaceAll('\n', '\ndata: ');
  return `${event ? `event: ${event}\n` : ''}${id ? `id: ${id}\n` : ''}data: ${text}\n\n`;
}

/** With `hidesUsage`, each event is passed on as it completes. Otherwise each chunk is, byte for byte. */
export function streamReader(route: PaidRoute, hidesUsage: boolean): ReplyReader {
  const decoder = new StringDecoder();
  let reading = UNREAD;
  let shown = '';
  let sinceEvent = 0;
  const parser = createParser({
    onEvent(message) {
      const event = route.telling?.test(message.data) ? parseObject(message.data) : undefined;
      if (event) reading = route.follow?.(reading, event) ?? reading;
      if (message.data === '[DONE]') reading = { ...reading, final: true };
      if (hidesUsage) shown += withoutUsage(message);
      sinceEvent = 0;
    },
    onComment(comment) {
      if (hidesUsage) shown += `: ${comment}\n\n`;
    },
  });
  return {
    pass(chunk) {
      sinceEvent += chunk.length;
      if (sinceEvent > METER_LIMITS.replyBytes) return chunk;
      shown = '';
      parser.feed(decoder.write(chunk));
      return hidesUsage ? shown : chunk;
    },
    reading: () => reading,
  };
}
