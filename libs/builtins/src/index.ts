import type { Builtin } from '#libs/contracts';
import type { Job, Outcome } from './job';

export * from './failure';
export * from './job';
export * from './stage';

/** Each is loaded when it first runs. */
const BUILTIN_CODE: Record<Exclude<Builtin, 'noop'>, () => Promise<{ run(job: Job<never>): Promise<Outcome> }>> = {
  http: () => import('./http'),
  sync: () => import('./sync'),
  dedupe: () => import('./dedupe'),
  rollup: () => import('./rollup'),
  recurring_charges: () => import('./recurring-charges'),
};

/** The job's settings are those that `apply` checked for this built-in. */
export async function runBuiltin(builtin: Exclude<Builtin, 'noop'>, job: Job<unknown>): Promise<Outcome> {
  return (await BUILTIN_CODE[builtin]()).run(job as Job<never>);
}
