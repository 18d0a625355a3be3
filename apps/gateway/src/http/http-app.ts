import { createServer, type RequestListener, type Server } from 'node:http';
import type { DynamicModule, NestApplicationOptions } from '@nestjs/common';
import { NestFactory } from '@nestjs/core';
import { FastifyAdapter, type NestFastifyApplication } from '@nestjs/platform-fastify';
import type { FastifyReply } from 'fastify';
import { LIMITS } from '#libs/contracts';
import type { Divert } from '#libs/host';
import { refuseConnection, sendProblem } from './problem.filter';

export async function createHttpApp(
  root: DynamicModule,
  options: NestApplicationOptions,
  divert: Divert,
): Promise<{ app: NestFastifyApplication; server: Server }> {
  const adapter = new FastifyAdapter({
    bodyLimit: LIMITS.requestBytes,
    // An idle connection outlasts the minute for which proxies keep theirs.
    serverFactory: (route: RequestListener) =>
      createServer({ requestTimeout: 60_000, keepAliveTimeout: 72_000 }, (request, response) => {
        if (!divert(request, response)) route(request, response);
      }),
    routerOptions: { maxParamLength: 200 },
    frameworkErrors: (error: Error, _: unknown, reply: FastifyReply) => sendProblem(reply, error),
    clientErrorHandler: refuseConnection,
  });
  const fastify = adapter.getInstance();
  // The guard parses the body once it has checked the token, so a stranger's costs no parsing.
  fastify.removeAllContentTypeParsers();
  fastify.addContentTypeParser('*', { parseAs: 'buffer' }, (_: unknown, body: Buffer) => Promise.resolve(body));

  const app = await NestFactory.create<NestFastifyApplication>(root, adapter, { ...options, bodyParser: false });
  await app.init();
  await fastify.ready();
  return { app, server: fastify.server };
}
