// A body that is too large to hold, and that its route reads as it arrives.
import type { Socket } from 'node:net';
import type { FastifyInstance, FastifyRequest } from 'fastify';
import { ARCHIVE_LIMITS, Refusal } from '#libs/contracts';
import { ROUTES } from './route';

const UNREAD = 'application/x-unread';

const uploading = new WeakSet<Socket>();

/** Leaves the body of each route that `uploads` unread, whatever it is labelled. */
export function leaveUploadsUnread(fastify: FastifyInstance): void {
  fastify.addContentTypeParser(UNREAD, (_, __, done) => done(null));
  fastify.addHook('onRoute', (route) => {
    if (!ROUTES.some(({ uploads, method, path }) => uploads && method === route.method && path === route.url)) return;
    route.onRequest = (request, _, done) => {
      request.raw.headers['content-type'] = UNREAD;
      done();
    };
  });
}

/** An upload that has been authorised may outlast the time that other requests have. */
export function isUploading(socket: Socket): boolean {
  return uploading.has(socket);
}

export async function uploadOf<T>(
  { raw }: FastifyRequest,
  read: (chunks: AsyncIterable<Buffer>) => Promise<T>,
): Promise<T> {
  const { socket } = raw;
  const { silenceSeconds } = ARCHIVE_LIMITS;
  async function* chunks(): AsyncGenerator<Buffer> {
    try {
      yield* raw.iterator({ destroyOnReturn: false });
    } catch {
      throw new Refusal('invalid', `The upload broke off, or stood still for ${silenceSeconds} s. Send it again.`);
    }
  }
  uploading.add(socket);
  socket.setTimeout(silenceSeconds * 1000);
  raw.once('end', () => socket.setTimeout(0));
  try {
    return await read(chunks());
  } finally {
    uploading.delete(socket);
    // A sender may not look at a refusal before it has sent everything.
    raw.removeAllListeners('readable').resume();
  }
}
