import { setImmediate as nextTurn } from 'node:timers/promises';
import Anthropic from '@anthropic-ai/sdk';
import OpenAI from 'openai';
import type { EventData, EventType, Price, RunnerDefinition } from '#libs/contracts';
import { RUN_STREAMS } from '#libs/runs';
import { definitionOf, Scenario, startProvider, type Script, type TestProvider } from '#libs/testing';
import { loadPrices, MeterServer, Session, upstreamOf, type Books, type MeteredUsage } from '../src';

export const PRICE: Price = { input: 3, cache_read: 0.3, cache_write: 3.75, output: 15 };

interface Rig {
  providers: Record<'anthropic' | 'openai', TestProvider>;
  anthropic: Anthropic;
  openai: OpenAI;
  warnings: string[];
  post(path: string, body: unknown, headers?: Record<string, string>): Promise<Response>;
  events<Type extends EventType>(type: Type): EventData[Type][];
  close(): Promise<MeteredUsage>;
  stop(): Promise<void>;
}

function running(budget: RunnerDefinition['budget']): Scenario {
  const log = new Scenario(RUN_STREAMS, Date.now());
  const definition = definitionOf('job', { builtin: undefined, entrypoint: 'true', meter: ['openai'], budget });
  const run = { run_id: 'a', runner: 'job' };
  const admitted = { revision: 1, trigger: 'manual', slot: null, pool: 'default', lane: 'command' } as const;
  const saved = { runner: 'job', revision: 1, definition, file: null, next_slot: null, by: 'test' };
  log.given(
    { type: 'runner.saved', subject: 'job', data: saved },
    { type: 'run.queued', subject: 'job', data: { ...run, ...admitted, takes_turn: false } },
    { type: 'run.started', subject: 'job', data: { ...run, attempt: 1, executor: 'e', prompt_version: '1' } },
  );
  return log;
}

/** One attempt's meter between the official SDKs and both providers, deciding on a log in memory. */
export async function startRig(script: Script, budget?: RunnerDefinition['budget'], hasKey = true): Promise<Rig> {
  const log = running(budget);
  const books: Books = {
    async commit(decide, command, reply) {
      await nextTurn();
      log.when(decide, command);
      return reply(log.read);
    },
  };
  const providers = {
    anthropic: await startProvider('anthropic', script),
    openai: await startProvider('openai', script),
  };
  const warnings: string[] = [];
  const session = new Session({
    attempt: { run_id: 'a', attempt: 1 },
    books,
    prices: await loadPrices({ 'anthropic/m': PRICE, 'openai/m': PRICE }),
    upstreams: {
      anthropic: upstreamOf('anthropic', providers.anthropic.url, providers.anthropic.key),
      openai: upstreamOf('openai', providers.openai.url, hasKey ? providers.openai.key : undefined),
    },
    onCall: () => undefined,
    warn: (line) => warnings.push(line),
    notify: () => Promise.resolve(),
  });
  const server = await MeterServer.start();
  server.add(session);
  return {
    providers,
    warnings,
    anthropic: new Anthropic({ baseURL: server.baseUrl('anthropic'), apiKey: session.key, maxRetries: 0 }),
    openai: new OpenAI({ baseURL: server.baseUrl('openai'), apiKey: session.key, maxRetries: 0 }),
    post: (path, body, headers = { authorization: `Bearer ${session.key}` }) =>
      fetch(new URL(path, server.baseUrl('openai')), {
        method: 'POST',
        headers,
        body: typeof body === 'string' ? body : JSON.stringify(body),
      }),
    events: <Type extends EventType>(type: Type) =>
      log.history.filter((event) => event.type === type).map(({ data }) => data as EventData[Type]),
    close() {
      server.remove(session);
      return session.close();
    },
    async stop() {
      await Promise.all([session.close(), server.stop(), providers.anthropic.stop(), providers.openai.stop()]);
    },
  };
}
