import type { IncomingMessage } from 'node:http';
import { type Access, notMidwatch, readText } from './transport';

/** One block of a server-sent event stream. A keep-alive has no data. */
interface Block<Data> {
  id?: string;
  data?: Data;
}

export async function* readBlocks<Data>(access: Access, reply: IncomingMessage): AsyncGenerator<Block<Data>> {
  if (!reply.headers['content-type']?.startsWith('text/event-stream')) {
    reply.destroy();
    throw notMidwatch(access);
  }
  const { createParser } = await import('eventsource-parser');
  const blocks: Block<Data>[] = [];
  const parser = createParser({
    onEvent: ({ id, data }) => blocks.push({ id, data: data ? (JSON.parse(data) as Data) : undefined }),
  });

  let atLineStart = true;
  for await (const chunk of readText(access, reply)) {
    for (const piece of chunk.split(/(?<=\n)/)) {
      // The parser drops a block that has no data, and its id with it, so each block gets an empty data line.
      parser.feed(atLineStart && piece === '\n' ? 'data:\n\n' : piece);
      atLineStart = piece.endsWith('\n');
    }
    yield* blocks.splice(0);
  }
}
