import { Failure, rootCause, toolFailure, Transient } from '../failure';
import { withRetries } from '../retry';
import type { Outside } from './tool';

interface Errand {
  /** What it is called in a failure. */
  label: string;
  /** Making it twice does no more than making it once. */
  repeatable: boolean;
  credential?: string;
}

/**
 * Sends a tool's request. A 429 or a 5xx is retried, and any other failure ends the attempt. After a 5xx other than
 * 503 a write may have happened, so only a repeatable request is sent again.
 */
export async function fetchOrFail(send: () => Promise<Response>, errand: Errand, outside: Outside): Promise<Response> {
  const { label, repeatable, credential } = errand;
  const once = async (): Promise<Response> => {
    const response = await send();
    const { status, headers } = response;
    if (status < 400) return response;
    await response.body?.cancel();
    const symptom = `${label} answered ${status}`;
    if (status === 429 || status === 503 || (status >= 500 && repeatable))
      throw new Transient(symptom, status, headers);
    throw toolFailure(symptom, { http_status: status, credential });
  };
  try {
    return await withRetries(once, outside);
  } catch (error) {
    if (error instanceof Failure) throw error;
    if (error instanceof Transient) throw toolFailure(error.message, { http_status: error.status, credential });
    throw toolFailure(`${label} failed: ${rootCause(error)}`);
  }
}
