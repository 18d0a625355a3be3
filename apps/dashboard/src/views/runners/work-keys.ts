import { valueAt, type Body } from '../forms/draft';

export type Kind = 'entrypoint' | 'skill' | 'builtin' | 'external';

const OWN: Record<Kind, string[]> = {
  entrypoint: ['entrypoint', 'meter'],
  skill: ['skill', 'model', 'fallback_model', 'tools', 'guardrails'],
  builtin: ['builtin', 'with'],
  external: ['external', 'period', 'grace', 'post_only'],
};
const HASH = /^[0-9a-f]{64}$/;
const SHELL = ['shell', 'cwd', 'user', 'path'];
const VARIABLES = ['env', 'env_file'];
const CHECKS = ['health', 'reconcile', 'state_store', 'credentials', 'input', 'kill_switch'];
const COMMANDS = ['input', 'health.productivity', 'reconcile.source', 'reconcile.destination'];
const STARTING = [
  ...['on', 'outputs', 'autonomy', 'retries', 'input', 'budget', 'idempotency_key', 'drain', 'kill_switch'],
  ...['overlap', 'start_within', 'retry_lost', 'catch_up'],
];

/** The keys that a runner cannot keep when it becomes of this kind. Most have no field, so nobody could remove them. */
export function keysRefused(kind: Kind, saved: Body): string[] {
  const refused = Object.entries(OWN).flatMap(([other, keys]) => (other === kind ? [] : keys));
  if (kind === 'external') refused.push(...STARTING);
  // A skill's hash would stand as the version of every later run.
  if (kind !== 'skill' && 'skill' in saved && HASH.test(String(saved.prompt_version))) refused.push('prompt_version');
  const kept = Object.fromEntries(Object.entries(saved).filter(([key]) => !refused.includes(key)));
  if (kind !== 'skill' && !('meter' in kept)) refused.push('base_url');
  if (kind === 'entrypoint' || kind === 'skill' || COMMANDS.some((part) => valueAt(kept, `${part}.command`))) {
    return refused;
  }
  const usesVariables = [...CHECKS, 'with', 'outputs'].some((key) => key in kept);
  return [...refused, ...SHELL, ...(usesVariables ? [] : VARIABLES)];
}
