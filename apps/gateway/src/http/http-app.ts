import { createServer, type IncomingMessage, type RequestListener, type Server } from 'node:http';
import type { DynamicModule, NestApplicationOptions } from '@nestjs/common';
import { NestFactory } from '@nestjs/core';
import { FastifyAdapter, type NestFastifyApplication } from '@nestjs/platform-fastify';
import type { FastifyReply } from 'fastify';
import { LIMITS } from '#libs/contracts';
import type { Divert } from '#libs/host';
import { trustedProxies } from '../access/address';
import { refuseConnection, sendProblem } from './problem.filter';
import { leaveUploadsUnread } from './upload';
import { ROUTES } from './route';

/** The router takes `runners/runs/health` for a run's route. In capitals, which names fold, it is the runner's. */
function pastRunRoutes({ url = '' }: IncomingMessage): string {
  const part = /^\/api\/v1\/runners\/runs\/([a-z]+)(\?|$)/.exec(url)?.[1];
  const isRunners = part !== undefined && ROUTES.some(({ path }) => path === `/api/v1/runners/:name/${part}`);
  return isRunners ? url.replace('/runs/', '/RUNS/') : url;
}

export async function createHttpApp(
  root: DynamicModule,
  options: NestApplicationOptions,
  divert: Divert,
): Promise<{ app: NestFastifyApplication; server: Server }> {
  const proxies = trustedProxies();
  const adapter = new FastifyAdapter({
    bodyLimit: LIMITS.openRequestBytes,
    trustProxy: proxies.length > 0 && proxies,
    // An idle connection outlasts the minute for which proxies keep theirs.
    serverFactory: (route: RequestListener) =>
      createServer({ requestTimeout: 60_000, keepAliveTimeout: 72_000 }, (request, response) => {
        if (!divert(request, response)) route(request, response);
      }),
    rewriteUrl: pastRunRoutes,
    routerOptions: { maxParamLength: 200 },
    frameworkErrors: (error: Error, _: unknown, reply: FastifyReply) => sendProblem(reply, error),
    clientErrorHandler: refuseConnection,
  });
  const fastify = adapter.getInstance();
  fastify.addHook('onRoute', (route) => {
    const needsToken = ROUTES.some(({ role, method, path }) => role && method === route.method && path === route.url);
    if (needsToken) route.bodyLimit = LIMITS.requestBytes;
  });
  // The guard parses the body, once it has checked the role.
  fastify.removeAllContentTypeParsers();
  fastify.addContentTypeParser('*', { parseAs: 'buffer' }, (_: unknown, body: Buffer) => Promise.resolve(body));
  leaveUploadsUnread(fastify);

  const app = await NestFactory.create<NestFastifyApplication>(root, adapter, { ...options, bodyParser: false });
  await app.init();
  await fastify.ready();
  return { app, server: fastify.server };
}
