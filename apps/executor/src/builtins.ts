import { NO_PROGRESS, type Builtin } from '#libs/contracts';
import type { Claim, Ending } from './claim';

export const BUILTINS: Record<Builtin, (claim: Claim) => Ending> = {
  /** Does nothing and succeeds, to try a trigger. */
  noop: () => ({ result: { status: 'succeeded', exit_code: null, failure_class: null, error: null, ...NO_PROGRESS } }),
};
