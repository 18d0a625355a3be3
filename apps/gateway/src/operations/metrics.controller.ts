import { Controller, Res } from '@nestjs/common';
import type { FastifyReply } from 'fastify';
import { Metrics } from '#libs/host';
import { ReadModels } from '#libs/read-models';
import { Route } from '../http/route';

@Controller()
export class MetricsController {
  constructor(
    private readonly metrics: Metrics,
    private readonly models: ReadModels,
  ) {}

  @Route('GET /api/v1/metrics', {
    role: 'read',
    summary: 'Prometheus metrics, with series for each monitor and runner',
    produces: 'text/plain',
  })
  async scrape(@Res({ passthrough: true }) reply: FastifyReply): Promise<string> {
    const definitions = (await this.models.runners()).items.map(({ definition }) => definition);
    const { contentType, text } = await this.metrics.scrapeWithNames(definitions);
    void reply.type(contentType);
    return text;
  }
}
