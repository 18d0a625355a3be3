import { BUILTIN_LIMITS, cut, mapStrings } from '#libs/contracts';
import type { Job, Outcome } from '../job';
import { prepare, refused, send } from '../request';
import type { HttpSettings } from './keys';

/** Well past what is shown, so that no secret is cut in two before it is masked. */
const READ_BYTES = 128 * 1024;

export async function run(job: Job<HttpSettings>): Promise<Outcome> {
  const { settings, expand, mask } = job;
  const { url, headers } = prepare(settings, expand);
  const isJson = settings.json !== undefined;
  const body = isJson ? JSON.stringify(mapStrings(settings.json, expand)) : settings.body && expand(settings.body);
  const method = settings.method?.toUpperCase() ?? (body === undefined ? 'GET' : 'POST');
  if (isJson && !headers.has('content-type')) headers.set('content-type', 'application/json');
  if (method !== 'GET' && method !== 'HEAD') {
    if (job.dryRun) return { summary: `Dry run: ${method} ${url.host} was not sent`, produced: 0 };
    if (!headers.has('idempotency-key')) headers.set('idempotency-key', job.runId);
  }

  const { timeout, expect_status: expected } = settings;
  const answer = await send(
    { url, method, headers, body, timeout, mostBytes: READ_BYTES, final: expected },
    job.signal,
  );
  if (answer.bytes.length > 0) job.print(cut(mask(answer.bytes.toString()), BUILTIN_LIMITS.shownChars));
  if (!(expected?.includes(answer.status) ?? answer.status < 300))
    throw refused(method, answer, expected?.join(' or ') ?? '2xx', mask);
  return { summary: `${method} ${url.host} answered HTTP ${answer.status}`, produced: 1 };
}
