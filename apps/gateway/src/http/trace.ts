import { createParamDecorator } from '@nestjs/common';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { isTraceparent, traceOf, tracer, type Span, type Tracer } from '#libs/platform';

/** Gives the trace context for one of a request's commands. */
export type NextTrace = () => string;

/** For a route that starts work. It runs after the guard, so a stranger's request makes no span. */
export const Trace = createParamDecorator((_, context): NextTrace => {
  const request = context.switchToHttp().getRequest<FastifyRequest>();
  const header = request.headers.traceparent;
  const caller = isTraceparent(header) ? header : undefined;
  const spans = tracer();
  if (!spans) return () => traceOf(caller);

  const open = (): Span => requestSpan(spans, request, caller);
  const opened: Span[] = [];
  const { raw: response } = context.switchToHttp().getResponse<FastifyReply>();
  const end = (span: Span): void => {
    const status = response.headersSent ? response.statusCode : undefined;
    span.set({ 'http.response.status_code': status });
    span.end(status !== undefined && status >= 500 ? String(status) : undefined);
  };
  response.once('close', () => opened.forEach(end));
  return () => {
    // The runs of a batch are unrelated, and a chain's depth is counted by trace: only a caller puts them in one.
    if (caller && opened[0]) return opened[0].traceparent;
    const span = open();
    opened.push(span);
    if (response.closed) end(span);
    return span.traceparent;
  };
});

function requestSpan(spans: Tracer, { method, routeOptions }: FastifyRequest, caller: string | undefined): Span {
  // The route's pattern, never the URL.
  const attributes = { 'http.request.method': method, 'http.route': routeOptions.url };
  return spans.enter(`${method} ${routeOptions.url}`, caller, { kind: 'server', attributes });
}
