import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { surroundingsOf } from '#libs/checks';
import { Commands } from '#libs/commands';
import type { Provider, RunnerDefinition, Step } from '#libs/contracts';
import { definitionOf, startProvider, type TestProvider } from '#libs/testing';
import { runSkill, type Patience, type SkillAttempt, type SkillOutcome } from '../src';

type Script = TestProvider['script'];

export const SECRET = 'hunter2-0123456789';

interface Options extends Partial<Pick<SkillAttempt, 'signal' | 'listOutputs'>> {
  kind?: Provider;
  /** A server that is called in the provider's place. */
  baseUrl?: string;
  /** What the other provider does, as the fallback. */
  fallback?: Script;
  definition?: Partial<RunnerDefinition>;
  files?: Record<string, string>;
  input?: unknown;
  patience?: Partial<Patience>;
  onStep?: (step: Step) => void;
}

interface Played extends SkillOutcome {
  provider: TestProvider;
  fallback?: TestProvider;
  steps: Step[];
  /** Of the tools, in order. That of an error starts with `!`. */
  results: string[];
}

/** Runs a skill against a loopback provider, with no meter between them. */
export async function play(script: Script, options: Options = {}): Promise<Played> {
  const { kind = 'anthropic', files = {}, input = null } = options;
  const other = kind === 'anthropic' ? 'openai' : 'anthropic';
  const provider = await startProvider(kind, script);
  const fallback = options.fallback && (await startProvider(other, options.fallback));
  const definition = definitionOf('agent', options.definition);
  const secrets = new Map([['TOKEN', SECRET]]);
  const commands = new Commands();
  const steps: Step[] = [];
  const context = { trigger: { type: 'manual' }, input, parent: null };
  const outcome = await runSkill({
    skill: {
      name: 'audit',
      instructions: 'Audit the site.',
      files: Object.entries(files).map(([path, text]) => ({ path, content: Buffer.from(text).toString('base64') })),
    },
    lineage: {
      ...{ definition, runId: 'run_1', attempt: 1, promptVersion: '1', idempotencyKey: 'run_1' },
      ...{ context, secrets, alsoMask: [], leaseLeftMs: 120_000 },
    },
    models: [
      { model: `${kind}/first`, baseUrl: options.baseUrl ?? provider.url, key: provider.key },
      ...(fallback ? [{ model: `${other}/second`, baseUrl: fallback.url, key: fallback.key }] : []),
    ],
    surroundings: await surroundingsOf(definition, secrets),
    commands,
    patience: { firstRetryMs: 2, totalWaitMs: 5000, modelMs: 60_000, toolMs: 60_000, ...options.patience },
    signal: options.signal ?? new AbortController().signal,
    listOutputs: options.listOutputs ?? (() => Promise.resolve({ items: [], next_cursor: null })),
    record(step) {
      steps.push(step);
      options.onStep?.(step);
    },
  });
  await Promise.all([provider.stop(), fallback?.stop(), commands.close()]);
  const results = steps.flatMap(({ kind, text, is_error }) =>
    kind === 'tool_result' ? (is_error ? '!' : '') + text : [],
  );
  return { ...outcome, provider, fallback, steps, results };
}

/** A script that makes these calls of one tool in one reply, and then ends. */
export function calling(name: string, ...inputs: unknown[]): Script {
  return [{ tools: inputs.map((input) => ({ name, input })) }, { text: 'Done.' }];
}

interface Site {
  host: string;
  url: string;
  requests: IncomingMessage[];
}

export async function startSite(
  answer: (request: IncomingMessage, response: ServerResponse) => unknown,
): Promise<Site> {
  const requests: IncomingMessage[] = [];
  const server = createServer((request, response) => {
    requests.push(request);
    response.setHeader('connection', 'close');
    answer(request, response);
  });
  await once(server.listen(0, '127.0.0.1').unref(), 'listening');
  const host = `127.0.0.1:${(server.address() as AddressInfo).port}`;
  return { host, url: `http://${host}`, requests };
}
