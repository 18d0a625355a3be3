// The only file that loads OpenTelemetry. Parents are passed by hand, so nothing is patched and no async hook is set.
import { randomUUID } from 'node:crypto';
import { ROOT_CONTEXT, SpanKind, SpanStatusCode, trace, type Attributes, type Context } from '@opentelemetry/api';
import { NodeSDK, core, resources } from '@opentelemetry/sdk-node';
import { messageOf } from '#libs/contracts';
import type { Logger } from './logger';
import { isSampled, isTraceparent } from './trace';
import type { Span, SpanAttributes, SpanOptions, Tracer } from './tracing';
import { version } from './version';

/** A collector that is away holds up a stop for this long. The SDK's own 10 s is most of a supervisor's patience. */
const EXPORT_TIMEOUT_MS = 3000;
const WARN_EVERY_MS = 60_000;

const KINDS = {
  server: SpanKind.SERVER,
  client: SpanKind.CLIENT,
  producer: SpanKind.PRODUCER,
  consumer: SpanKind.CONSUMER,
};

export function openTracer(services: string[], logger: Logger): Tracer {
  const warn = warnerOf(logger);
  core.setGlobalErrorHandler(warn);
  process.env.OTEL_EXPORTER_OTLP_TIMEOUT ||= String(EXPORT_TIMEOUT_MS);
  const own = {
    'service.name': 'midwatch',
    'service.version': version(),
    'service.instance.id': randomUUID(),
    'midwatch.services': services,
  };
  const sdk = new NodeSDK({
    resource: resources.defaultResource().merge(resources.resourceFromAttributes(own)),
    // Not the process's detector, which would send the command line.
    resourceDetectors: [resources.hostDetector, resources.envDetector],
    contextManager: null as never,
    textMapPropagator: null,
    metricReaders: [],
    logRecordProcessors: [],
  });
  sdk.start();
  const spans = trace.getTracer('midwatch', own['service.version']);

  function start(name: string, parent: string | undefined, { kind, attributes, since }: SpanOptions = {}): Span {
    const options = { kind: kind && KINDS[kind], attributes: present(attributes), startTime: since };
    const span = spans.startSpan(name, options, contextOf(parent));
    const { traceId, spanId, traceFlags } = span.spanContext();
    return {
      traceparent: `00-${traceId}-${spanId}-0${traceFlags & 1}`,
      set: (more) => void span.setAttributes(present(more)),
      end(errorType) {
        if (errorType) span.setAttribute('error.type', errorType).setStatus({ code: SpanStatusCode.ERROR });
        span.end();
      },
    };
  }

  return {
    enter: start,
    child: (name, parent, options) => (isSampled(parent) ? start(name, parent, options) : undefined),
    close: () => sdk.shutdown().catch(warn),
  };
}

function contextOf(traceparent: string | undefined): Context {
  const parent = isTraceparent(traceparent) && core.parseTraceParent(traceparent);
  return parent ? trace.setSpanContext(ROOT_CONTEXT, { ...parent, isRemote: true }) : ROOT_CONTEXT;
}

function present(attributes: SpanAttributes = {}): Attributes {
  return Object.fromEntries(Object.entries(attributes).filter(([, value]) => value != null)) as Attributes;
}

function warnerOf(logger: Logger): (error: unknown) => void {
  let warnedAt = -Infinity;
  return (error) => {
    if (performance.now() - warnedAt < WARN_EVERY_MS) return;
    warnedAt = performance.now();
    logger.warn(`Spans were dropped: ${messageOf(error)}. Check the collector at OTEL_EXPORTER_OTLP_ENDPOINT.`);
  };
}
