import { createServer, type Server, type ServerResponse } from 'node:http';
import type { HealthCheck } from './health';
import type { Metrics } from './metrics';
import type { Divert } from './service';
import { problemOf } from './statuses';

/** The port of a process that has no gateway. */
export function healthServer(health: HealthCheck, metrics: Metrics, divert: Divert): Server {
  const answer = async (path: string | undefined, response: ServerResponse): Promise<void> => {
    if (path === '/health') {
      const report = await health.check();
      response.writeHead(report.status === 'ok' ? 200 : 503, { 'content-type': 'application/json' });
      response.end(JSON.stringify(report));
    } else if (path === '/metrics') {
      const { contentType, text } = await metrics.scrape();
      response.writeHead(200, { 'content-type': contentType }).end(text);
    } else {
      response.writeHead(404, { 'content-type': 'application/problem+json' });
      const detail = 'This process serves /health and /metrics. The API is at the gateway.';
      response.end(JSON.stringify(problemOf(404, detail)));
    }
  };
  return createServer({ requestTimeout: 60_000 }, (request, response) => {
    if (!divert(request, response)) void answer(request.url?.split('?')[0], response);
  });
}
