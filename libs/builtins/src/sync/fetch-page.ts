import { setTimeout as delay } from 'node:timers/promises';
import { BUILTIN_LIMITS } from '#libs/contracts';
import { Failure } from '../failure';
import type { Job } from '../job';
import { formatOf, tooLarge, type Content } from '../reading';
import { refused, send, type Answer } from '../request';
import { heavyTurn, inThread } from '../thread';
import { parsePage, type ParsedPage } from './batches';
import type { SyncSettings } from './keys';

const RETRIES = 3;
const FIRST_WAIT_MS = 500;
const LONGEST_WAIT_MS = 60_000;
/** A smaller page is parsed sooner than a thread starts. */
const INLINE_BYTES = 256 * 1024;

export async function parsed(content: Content, { settings, signal }: Job<SyncSettings>): Promise<ParsedPage> {
  if (content.bytes.length <= INLINE_BYTES) return parsePage(content, settings);
  const call = { module: require.resolve('./batches'), name: 'parsePage', args: [content, settings] };
  return heavyTurn(signal, () => inThread<ParsedPage>(call, signal));
}

export function contentOf({ bytes, headers, url }: Answer): Content {
  return { bytes, format: formatOf(headers.get('content-type') ?? '') ?? formatOf(url.pathname) };
}

/** Gets a page, again after a 429 or a 5xx. */
export async function get(url: URL, headers: Headers, job: Job<SyncSettings>): Promise<Answer> {
  const request = { url, method: 'GET', headers, timeout: job.settings.timeout, mostBytes: BUILTIN_LIMITS.sourceBytes };
  for (let tries = 0; ; tries++) {
    const answer = await send(request, job.signal);
    if (answer.status < 300 && answer.isCut) throw tooLarge(`The answer of ${url.host}`);
    if (answer.status < 300) return answer;
    const wait = askedWait(answer) ?? FIRST_WAIT_MS * 2 ** tries * (0.5 + Math.random());
    const mayPass = answer.status === 429 || answer.status >= 500;
    if (!mayPass || tries === RETRIES || wait > LONGEST_WAIT_MS) throw refused('GET', answer, '2xx', job.mask);
    job.beat(`HTTP ${answer.status}: trying again in ${Math.ceil(wait / 1000)} s`);
    await delay(wait, undefined, { signal: job.signal });
  }
}

export function hasStatus(error: unknown, ...statuses: number[]): boolean {
  return error instanceof Failure && statuses.includes(error.httpStatus ?? 0);
}

function askedWait({ headers }: Answer): number | undefined {
  const asked = headers.get('retry-after') ?? '';
  const ms = /^[\d.]+$/.test(asked) ? Number(asked) * 1000 : Date.parse(asked) - Date.now();
  return Number.isNaN(ms) ? undefined : Math.max(ms, 0);
}
