// A model call as a span, in the GenAI conventions. It holds nothing of the prompt or the reply.
import type { ServerResponse } from 'node:http';
import type { Provider } from '#libs/contracts';
import { tracer, type Span } from '#libs/platform';
import { dollars, type Settlement } from '#libs/runs';
import type { Exchange } from './forward';

export function callSpan(
  parent: string | undefined,
  provider: Provider,
  model: string,
  { path }: Exchange,
): Span | undefined {
  const operation = path.startsWith('/embeddings') ? 'embeddings' : 'chat';
  return tracer()?.child(`${operation} ${model}`, parent, {
    kind: 'client',
    attributes: {
      'gen_ai.operation.name': operation,
      'gen_ai.provider.name': provider,
      'gen_ai.request.model': model,
    },
  });
}

/** With no settlement, the call was refused before it left. */
export function endCallSpan(span: Span, { statusCode }: ServerResponse, settlement: Settlement | undefined): void {
  const { outcome = 'refused', cost = 0, tokens } = settlement ?? {};
  span.set({
    'midwatch.call.outcome': outcome,
    'midwatch.cost_usd': dollars(cost),
    'gen_ai.usage.input_tokens': tokens && tokens.input + tokens.cache_read + tokens.cache_write,
    'gen_ai.usage.cache_read.input_tokens': tokens?.cache_read,
    'gen_ai.usage.cache_creation.input_tokens': tokens?.cache_write,
    'gen_ai.usage.output_tokens': tokens?.output,
  });
  span.end(statusCode >= 400 ? String(statusCode) : outcome === 'billed' ? undefined : outcome);
}
