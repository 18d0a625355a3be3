import { readFile } from 'node:fs/promises';
import { Controller, Header, Res } from '@nestjs/common';
import type { FastifyReply } from 'fastify';
import type { Health } from '#libs/contracts';
import { HealthCheck, Metrics } from '#libs/host';

import { openApiJson } from '../http/openapi';
import { Route } from '../http/route';

/** What needs no token. */
@Controller()
export class OpenController {
  constructor(
    private readonly healthCheck: HealthCheck,
    private readonly metrics: Metrics,
  ) {}

  @Route('GET /health', {
    role: null,
    summary: '200 while this process and both servers work, else 503',
    reply: 'Health',
  })
  async health(@Res({ passthrough: true }) reply: FastifyReply): Promise<Health> {
    const health = await this.healthCheck.check();
    if (health.status !== 'ok') void reply.status(503);
    return health;
  }

  @Route('GET /metrics', { role: null, summary: 'Prometheus metrics', produces: 'text/plain' })
  async scrape(@Res({ passthrough: true }) reply: FastifyReply): Promise<string> {
    const { contentType, text } = await this.metrics.scrape();
    void reply.type(contentType);
    return text;
  }

  @Route('GET /api/v1/openapi.json', { role: null, summary: 'The OpenAPI document of this API' })
  @Header('content-type', 'application/json')
  openApi(): string {
    return openApiJson();
  }

  @Route('GET /api/v1/events.schema.json', { role: null, summary: 'The JSON Schema of every type of event' })
  @Header('content-type', 'application/json')
  eventSchema(): Promise<string> {
    return readFile(require.resolve('#event-schema'), 'utf8');
  }
}
