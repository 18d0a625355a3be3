import type { IncomingMessage } from 'node:http';
import { isDeepStrictEqual } from 'node:util';
import { PROBE_LIMITS, type HttpExpectation } from '#libs/contracts';
import { quoted, unmet, type Trial } from '../trial';
import type { Body } from './exchange';
import { matches } from './pattern';

export function looksAtBody({ contains, matches, json }: HttpExpectation): boolean {
  return contains !== undefined || matches !== undefined || json !== undefined;
}

export function expectHead(trial: Trial, response: IncomingMessage, expect: HttpExpectation): void {
  const status = response.statusCode as number;
  if (expect.status ? !expect.status.includes(status) : status < 200 || status > 299) {
    throw unmet(`status ${expect.status?.join(' or ') ?? '2xx'}`, status);
  }
  for (const [name, wanted] of Object.entries(expect.headers ?? {})) {
    const value = response.headersDistinct[name.toLowerCase()]?.join(', ');
    if (!value?.includes(wanted)) throw unmet(`the header ${name} to contain ${quoted(wanted)}`, trial.shown(value));
  }
}

export async function expectBody(trial: Trial, { text, whole }: Body, expect: HttpExpectation): Promise<void> {
  const body = whole ? 'the body' : `the first ${PROBE_LIMITS.bodyBytes / 1024 ** 2} MiB of the body`;
  if (expect.contains !== undefined && !text.includes(expect.contains)) {
    throw unmet(`${body} to contain ${quoted(expect.contains)}`, trial.shown(text));
  }
  if (expect.matches !== undefined) {
    trial.begin('matching the pattern');
    if (!(await matches(expect.matches, text, trial.timeoutMs - trial.elapsedMs))) {
      throw unmet(`${body} to match ${quoted(expect.matches)}`, trial.shown(text));
    }
  }
  if (expect.json === undefined) return;
  let document: unknown;
  try {
    document = JSON.parse(text);
  } catch {
    throw unmet(`${body} to be JSON`, trial.shown(text));
  }
  for (const [path, wanted] of Object.entries(expect.json)) {
    const value = path.split('.').reduce(member, document);
    if (!isDeepStrictEqual(value, wanted)) throw unmet(`${path} to be ${quoted(wanted)}`, trial.shown(value));
  }
}

function member(value: unknown, key: string): unknown {
  const has = typeof value === 'object' && value !== null && Object.hasOwn(value, key);
  return has ? (value as Record<string, unknown>)[key] : undefined;
}
