import { readdirSync, readFileSync } from 'node:fs';
import { extname, join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { Injectable, type OnModuleInit } from '@nestjs/common';
import { HttpAdapterHost } from '@nestjs/core';
import type { FastifyInstance, FastifyReply, FastifyRequest } from 'fastify';

/** This file runs from dist/apps/gateway/src/dashboard. */
const BUILT = join(__dirname, '../../../../dashboard');
const VIEWS = 'login new runners runs events review monitors incidents dead-letters settings'.split(' ');
const TYPES: Record<string, string> = { '.js': 'text/javascript', '.css': 'text/css', '.svg': 'image/svg+xml' };

const PAGE_HEADERS = {
  'content-type': 'text/html; charset=utf-8',
  'content-security-policy': [
    "default-src 'none'",
    ...['script-src', 'style-src', 'img-src', 'connect-src', 'base-uri'].map((kind) => `${kind} 'self'`),
    "form-action 'none'",
    "frame-ancestors 'none'",
    "require-trusted-types-for 'script'",
  ].join('; '),
  'referrer-policy': 'same-origin',
  'cache-control': 'no-cache',
  'x-content-type-options': 'nosniff',
};

/** Serves the built dashboard. It holds no data, so it needs no token and is no part of the API. */
@Injectable()
export class DashboardFiles implements OnModuleInit {
  private readonly gzipped = new Map<string, Buffer>();

  constructor(private readonly http: HttpAdapterHost) {}

  onModuleInit(): void {
    const fastify = this.http.httpAdapter.getInstance<FastifyInstance>();
    for (const path of ['/', ...VIEWS.flatMap((view) => [`/${view}`, `/${view}/*`])]) fastify.get(path, sendPage);
    // The status page's links are relative, so it has one address. This one is too, for a proxy's path.
    fastify.get('/status/', (_, reply) => reply.redirect('../status', 308));
    fastify.get<{ Params: { name: string } }>('/assets/:name', (request, reply) =>
      this.sendAsset(request.params.name, request, reply),
    );
  }

  private sendAsset(name: string, { headers }: FastifyRequest, reply: FastifyReply): FastifyReply | void {
    if (!readdirSync(join(BUILT, 'assets')).includes(name)) return reply.callNotFound();
    const bytes = readFileSync(join(BUILT, 'assets', name));
    void reply.headers({
      'content-type': `${TYPES[extname(name)]}; charset=utf-8`,
      // Its name holds its hash.
      'cache-control': 'public, max-age=31536000, immutable',
      'x-content-type-options': 'nosniff',
      vary: 'accept-encoding',
    });
    if (!headers['accept-encoding']?.includes('gzip')) return reply.send(bytes);
    if (!this.gzipped.has(name)) this.gzipped.set(name, gzipSync(bytes));
    return reply.header('content-encoding', 'gzip').send(this.gzipped.get(name));
  }
}

/** The base climbs from the view to the root, so the page works under whatever path a reverse proxy gives it. */
function sendPage({ url }: FastifyRequest, reply: FastifyReply): FastifyReply {
  const depth = (url.split('?')[0] ?? '').split('/').length - 2;
  const page = readFileSync(join(BUILT, 'index.html'), 'utf8');
  return reply.headers(PAGE_HEADERS).send(page.replace('<base href="./"', `<base href="./${'../'.repeat(depth)}"`));
}
