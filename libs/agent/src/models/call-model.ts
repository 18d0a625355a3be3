import { cut, type Provider } from '#libs/contracts';
import { providerOf } from '#libs/skills';
import { Failure, rootCause, toolFailure, Transient } from '../failure';
import { withRetries, type Retrying } from '../retry';
import type { Complete, Endpoint, Prompt, Reply } from './model';
import { ReplyWatch } from './reply-watch';

const SDKS: Record<Provider, () => Promise<{ complete: Complete }>> = {
  anthropic: () => import('./anthropic'),
  openai: () => import('./openai'),
};

/** These arrive as a 429, and no wait ends them. */
const SPENT_QUOTA = new Set([
  'enforced_spend_limit_reached',
  'contract_spend_limit_reached',
  'insufficient_quota',
  'credit_balance_exhausted',
  'project_spend_limit_exceeded',
  'organization_spend_limit_exceeded',
  'organization_usage_limit_exceeded',
]);

/** What the errors of both SDKs may have. */
interface ApiError {
  status?: number;
  headers?: Headers;
  type?: string | null;
  code?: string | null;
  errorCode?: string | null;
  apiMessage?: string | null;
  error?: { message?: string };
}

/** A run's model and its fallback. Once one is given up, the rest of the attempt uses the next. */
export class Models {
  private current = 0;

  constructor(
    private readonly endpoints: Endpoint[],
    private readonly retrying: Retrying,
  ) {}

  async call(prompt: Prompt): Promise<Reply> {
    for (;;) {
      try {
        return await withRetries(() => this.once(this.endpoints[this.current] as Endpoint, prompt), this.retrying);
      } catch (error) {
        if (!(error instanceof Transient)) throw error;
        const next = this.endpoints[++this.current];
        if (!next) throw new Failure('model', error.message, { http_status: error.status });
        this.retrying.note(`${error.message}; falling back to ${next.model}`);
      }
    }
  }

  private async once(endpoint: Endpoint, prompt: Prompt): Promise<Reply> {
    const { complete } = await SDKS[providerOf(endpoint.model)]();
    const watch = new ReplyWatch(this.retrying.signal, this.retrying.patience.modelMs);
    try {
      const reply = await complete(endpoint, prompt, watch);
      // An aborted stream ends without an error.
      watch.signal.throwIfAborted();
      return reply;
    } catch (error) {
      throw classify(watch.signal.aborted ? watch.signal.reason : error, endpoint);
    } finally {
      watch.end();
    }
  }
}

function classify(thrown: unknown, { model, credential }: Endpoint): Error {
  const { status, headers, type, code, errorCode, apiMessage, error } = thrown as ApiError;
  const said = cut(String(apiMessage ?? error?.message ?? rootCause(thrown)), 500).replace(/\.$/, '');
  const symptom = status === undefined ? `${model} failed: ${said}` : `${model} answered ${status}: ${said}`;
  if ([type, code, errorCode].some((word) => SPENT_QUOTA.has(word ?? ''))) return toolFailure(symptom, { credential });
  if (status === undefined || status === 408) return new Transient(symptom, undefined, headers);
  if (status === 429 || status >= 500) return new Transient(symptom, status, headers);
  return toolFailure(symptom, { http_status: status, credential });
}
