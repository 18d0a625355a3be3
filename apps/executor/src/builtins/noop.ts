import { NO_PROGRESS } from '#libs/contracts';
import type { Ending } from '../claim';

/** Does nothing and succeeds, to try a trigger or to join chains. */
export function noop(): Ending {
  return { result: { status: 'succeeded', exit_code: null, failure_class: null, error: null, ...NO_PROGRESS } };
}
