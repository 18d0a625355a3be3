import type { FastifyReply, FastifyRequest } from 'fastify';
import type { Operation } from '#libs/archives';
import { messageOf, type OperationMessage } from '#libs/contracts';
import { EventStream } from '../http/event-stream';

export const PROGRESS_HEADER = {
  Accept: 'With `text/event-stream`, a reply that takes a while is `progress` messages, and then `done` or `failed`.',
};

const PROGRESS_MS = 100;
const KEEP_ALIVE_MS = 10_000;

type Watcher = Pick<Operation, 'onProgress' | 'interrupted'>;

/** Answers with a long operation's result. The stream opens late, so that a quick refusal keeps its own status. */
export async function answerWithProgress<Result>(
  request: FastifyRequest,
  reply: FastifyReply,
  perform: (watcher: Watcher) => Promise<Result>,
): Promise<void> {
  const leaving = new AbortController();
  reply.raw.on('close', () => leaving.abort());
  if (request.raw.socket.destroyed) leaving.abort();
  const wantsStream = request.headers.accept?.includes('text/event-stream') ?? false;
  let stream: EventStream | undefined;
  const opened = (): EventStream | undefined => (wantsStream ? (stream ??= new EventStream(reply)) : undefined);
  const send = (message: OperationMessage<Result>): void => opened()?.send(message);

  let sent = { step: '', at: 0 };
  const onProgress: Watcher['onProgress'] = (step, done, total) => {
    if (step === sent.step && Date.now() - sent.at < PROGRESS_MS) return;
    sent = { step, at: Date.now() };
    send({ kind: 'progress', step, done, total });
  };
  const keepAlive = setInterval(() => void opened()?.write(': keep-alive\n\n'), KEEP_ALIVE_MS);
  try {
    const result = await perform({ onProgress, interrupted: leaving.signal });
    if (wantsStream) send({ kind: 'done', result });
    else void reply.send(result);
  } catch (error) {
    if (stream) send({ kind: 'failed', detail: messageOf(error) });
    else if (!leaving.signal.aborted) throw error;
  } finally {
    clearInterval(keepAlive);
    stream?.end();
  }
}
