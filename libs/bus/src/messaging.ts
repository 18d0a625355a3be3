import type { SpanAttributes } from '#libs/platform';

/** What OpenTelemetry's conventions ask of a span that touches the broker. */
export function messaging(operation: 'send' | 'receive' | 'process', stream: string): SpanAttributes {
  return {
    'messaging.system': 'nats',
    'messaging.operation.name': operation,
    'messaging.operation.type': operation,
    'messaging.destination.name': stream,
  };
}
