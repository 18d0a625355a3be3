import type { Server } from 'node:http';
import type { DynamicModule, NestApplicationOptions } from '@nestjs/common';
import { NestFactory } from '@nestjs/core';
import { FastifyAdapter, type NestFastifyApplication } from '@nestjs/platform-fastify';
import type { FastifyReply } from 'fastify';
import { LIMITS, Refusal, nestsDeeperThan } from '#libs/contracts';
import { sendProblem } from './problem.filter';

export async function createHttpApp(
  root: DynamicModule,
  options: NestApplicationOptions,
): Promise<{ app: NestFastifyApplication; server: Server }> {
  const adapter = new FastifyAdapter({
    bodyLimit: LIMITS.requestBytes,
    requestTimeout: 60_000,
    routerOptions: { maxParamLength: 200 },
    frameworkErrors: (error: Error, _: unknown, reply: FastifyReply) => sendProblem(reply, error),
  });
  const fastify = adapter.getInstance();
  // Every body is JSON, whatever it is labelled, so that a plain `curl -d` works.
  fastify.removeAllContentTypeParsers();
  fastify.addContentTypeParser('*', { parseAs: 'buffer' }, (_: unknown, body: Buffer) =>
    Promise.resolve(body).then(parseBody),
  );

  const app = await NestFactory.create<NestFastifyApplication>(root, adapter, { ...options, bodyParser: false });
  await app.init();
  await fastify.ready();
  return { app, server: fastify.server };
}

function parseBody(bytes: Buffer): unknown {
  if (bytes.length === 0) return undefined;
  let body: unknown;
  try {
    body = JSON.parse(new TextDecoder().decode(bytes));
  } catch {
    // The parser's own message quotes the body, which may be a secret.
    throw new Refusal('invalid', 'The body is not valid JSON.');
  }
  if (nestsDeeperThan(body, LIMITS.nesting))
    throw new Refusal('invalid', `The body may nest at most ${LIMITS.nesting} levels deep.`);
  return body;
}
