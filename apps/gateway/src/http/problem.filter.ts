import { maxHeaderSize } from 'node:http';
import type { Socket } from 'node:net';
import { Catch, HttpException, type ArgumentsHost, type ExceptionFilter } from '@nestjs/common';
import type { FastifyReply } from 'fastify';
import { Refusal, messageOf, type Fault, type Problem } from '#libs/contracts';
import { Outage } from '#libs/event-log';
import { Installation, STATUS_OF, problemOf } from '#libs/host';
import { TooMany } from './too-many';
import { isUploading } from './upload';

const UNREADABLE: Record<string, Problem> = {
  HPE_HEADER_OVERFLOW: problemOf(431, `A request's URL and headers may have at most ${maxHeaderSize} bytes.`),
  ERR_HTTP_REQUEST_TIMEOUT: problemOf(408, 'The request took too long to arrive.'),
};

/** Definitions that were refused, with everything that is wrong with them. */
export class Faulty extends Error {
  constructor(readonly faults: Fault[]) {
    super(`${faults.length === 1 ? 'A fault was' : `${faults.length} faults were`} found, and nothing was saved.`);
  }
}

/** Answers every error with RFC 9457 problem details. */
@Catch()
export class ProblemFilter implements ExceptionFilter {
  constructor(private readonly installation: Installation) {}

  catch(error: unknown, host: ArgumentsHost): void {
    if (statusOf(error) === 500) this.installation.logger.error({ err: error }, 'A request failed');
    sendProblem(host.switchToHttp().getResponse<FastifyReply>(), error);
  }
}

export function sendProblem(reply: FastifyReply, error: unknown): void {
  const status = statusOf(error);
  const problem = problemOf(status, messageOf(error));
  if (error instanceof Faulty) problem.errors = error.faults;
  if (status === 413 && !(error instanceof Refusal))
    problem.detail = `This request may have at most ${reply.request.routeOptions.bodyLimit} bytes.`;
  if (status === 401) void reply.header('www-authenticate', 'Bearer');
  if (status === 429 || status === 503) void reply.header('retry-after', error instanceof TooMany ? error.seconds : 1);
  void reply.status(status).type('application/problem+json').send(JSON.stringify(problem));
}

/** Answers what Node could not read as a request, so that no route ever saw it. */
export function refuseConnection({ code = '' }: NodeJS.ErrnoException, socket: Socket): void {
  if (code === 'ERR_HTTP_REQUEST_TIMEOUT' && isUploading(socket)) return;
  const problem = UNREADABLE[code] ?? problemOf(400, 'This is not a valid HTTP request.');
  const body = JSON.stringify(problem);
  const head = `HTTP/1.1 ${problem.status} ${problem.title}\r\ncontent-type: application/problem+json`;
  if (socket.writable) socket.write(`${head}\r\ncontent-length: ${body.length}\r\nconnection: close\r\n\r\n${body}`);
  socket.destroy();
}

function statusOf(error: unknown): number {
  if (error instanceof Refusal) return STATUS_OF[error.kind];
  if (error instanceof Faulty) return 422;
  if (error instanceof Outage) return 503;
  if (error instanceof HttpException) return error.getStatus();
  // Fastify's own errors carry their status.
  return (error as { statusCode?: number } | undefined)?.statusCode ?? 500;
}
