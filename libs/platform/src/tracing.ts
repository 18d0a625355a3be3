// The spans that services make. No OpenTelemetry code is loaded, and `tracer()` gives nothing, unless it is asked for.
import type { Logger } from './logger';

/** Names, ids, counts and fixed words only: free text may hold a secret. */
export type SpanAttributes = Record<string, string | number | boolean | null | undefined>;

export interface SpanOptions {
  /** Default: internal. */
  kind?: 'server' | 'client' | 'producer' | 'consumer';
  attributes?: SpanAttributes;
  /** In milliseconds since the epoch. Default: now. */
  since?: number;
}

export interface Span {
  readonly traceparent: string;
  set(attributes: SpanAttributes): void;
  /** `errorType` is a fixed word, never a message. A span that is never ended is never sent. */
  end(errorType?: string): void;
}

export interface Tracer {
  /** Where work enters Midwatch: it continues a caller's trace, or begins one, and the sampler decides. */
  enter(name: string, caller: string | undefined, options?: SpanOptions): Span;
  /** Nothing if the parent was not sampled, since no collector will ever have it. */
  child(name: string, parent: string | undefined, options?: SpanOptions): Span | undefined;
  /** Sends the spans that have ended. It never rejects. */
  close(): Promise<void>;
}

let current: Tracer | undefined;

/** Call it as `tracer()?.child(…)`: with tracing off, not even the arguments are made. */
export function tracer(): Tracer | undefined {
  return current;
}

export function wantsTracing(env: NodeJS.ProcessEnv): boolean {
  const says = (name: string, word: string): boolean => env[name]?.trim().toLowerCase() === word;
  if (says('OTEL_SDK_DISABLED', 'true') || says('OTEL_TRACES_EXPORTER', 'none')) return false;
  return Object.entries(env).some(([name, value]) => name.startsWith('OTEL_') && value?.trim());
}

export async function startTracing(services: string[], logger: Logger): Promise<void> {
  if (wantsTracing(process.env)) current ??= (await import('./open-telemetry')).openTracer(services, logger);
}

export async function stopTracing(): Promise<void> {
  await current?.close();
  current = undefined;
}

/** Ends a span when its work does, as an error if that rejects. */
export async function during<Result>(span: Span | undefined, work: Promise<Result>): Promise<Result> {
  try {
    const result = await work;
    span?.end();
    return result;
  } catch (error) {
    span?.end(error instanceof Error ? error.constructor.name : '_OTHER');
    throw error;
  }
}
