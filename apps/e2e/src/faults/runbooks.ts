// The workload's definitions. Each job writes to the journal, which Midwatch knows nothing of.
import type { ApplyRequest } from '#libs/contracts';
import { report } from '#libs/testing';

/** A call may cost $0.10. */
export const PRICE = { input: 0, output: 100 };
export const BUDGETS = { run: 0.45, runnerDay: 1.5, firstInstallationDay: 2 };
export const SPENDERS = ['spender', 'big-spender'];
export const SCHEDULED = ['tick', 'beat'];
export const STEADY_MONITOR = 'steady';
/** The last goes down when the faults are over. Only both probers together can show that. */
export const DOOMED_MONITORS = ['shop', 'depot', 'last'];

export interface Addresses {
  pager: { url: string; secret: string };
  hook: { url: string; secret: string };
  provider: { url: string; key: string };
  site: string;
  /** By network. */
  proberIds: Record<string, string>;
}

const CALL = JSON.stringify({ model: 'flat', max_completion_tokens: 1000, messages: [{ role: 'user', content: '@' }] });

/** `field` reads one of the run's input. A job stops at the first command that fails, as a write to a full disk does. */
function job(runner: string, script: string, more: object = {}): Record<string, unknown> {
  const entrypoint = `set -e
    note() { echo "${runner} $MIDWATCH_RUN_ID $MIDWATCH_ATTEMPT $1" >> journal; }
    work() { for ((i = 0; i < $1; i++)); do sleep 0.2; note working; done; }
    field() { [[ $(< "$MIDWATCH_CONTEXT") =~ \\"$1\\":\\ *([0-9]+) ]]; echo "\${BASH_REMATCH[1]}"; }
    note began
    ${script}
    note finished`;
  return { runner, entrypoint, alerts: { page: 'pager', log: 'pager' }, ...more };
}

const stage = (target: string): string =>
  `echo '{"output": {"target": "${target}", "title": "T", "body": "B", "key": "item-'$(field item)'"}}' >> "$MIDWATCH_REPORT"`;

const SPEND = `call='${CALL}'
    ask() { curl -s -o /dev/null -H "Authorization: Bearer $OPENAI_API_KEY" -d "\${call/@/$MIDWATCH_RUN_ID}" "$OPENAI_BASE_URL/chat/completions" || :; }
    for ((n = $(field calls); n > 0; n--)); do ask & ask; wait; done`;

/** The installation's budget has a file of its own, since the workload raises it. */
export function installationBudget(per_day_usd: number): ApplyRequest {
  return { documents: [{ file: '/budget.yaml', body: { budget: { per_day_usd } } }] };
}

export const alarmName = (index: number): string => `alarm-${index}`;

export function runbooks(addresses: Addresses, alarms: number): Record<string, unknown>[] {
  const { pager, hook, provider, site, proberIds } = addresses;
  const again = { retry_lost: true };
  const together = { overlap: 'allow' };
  const metered = { meter: ['openai'], base_url: provider.url, env: { OPENAI_API_KEY: provider.key } };
  const webhook = { target: 'webhook', url: hook.url, secret: hook.secret };
  const alarm = `${report({ error: { class: 'state', symptom: 'drift' } })}; note reported; work 1`;
  const probes = Object.fromEntries(Object.entries(proberIds).map(([network, prober]) => [network, { prober }]));
  return [
    {
      channels: { pager: { type: 'webhook', url: pager.url, secret: pager.secret } },
      external_check_url: `${site}/canary`,
      prices: { 'openai/flat': PRICE },
    },
    job('tick', '', { schedule: '@every 1s', catch_up: 'all', ...together }),
    { runner: 'beat', builtin: 'noop', schedule: '@every 1s' },
    { runner: 'quick', builtin: 'noop' },
    // A first attempt outlasts its lease, so one that is not stopped meets the second.
    job('long', 'work $((MIDWATCH_ATTEMPT == 1 ? 35 : 5))', { ...again, ...together }),
    job('line', 'work $(field steps); (($(field fails) == 0))', {
      ...again,
      overlap: 'queue',
      chain: { on_complete: ['heir'], on_error: ['mourner'] },
    }),
    job('heir', '', together),
    job('mourner', '', together),
    job('listener', '', { on: ['order.placed'], ...together }),
    job('writer', `${stage('webhook')}; ${stage('work_item')}; work 1`, {
      ...again,
      ...together,
      outputs: [webhook, 'work_item'],
      autonomy: 'automatic',
    }),
    job('drafter', stage('insight'), { ...together, outputs: ['insight'] }),
    ...SPENDERS.map((name, index) => {
      const budget = { per_run_usd: BUDGETS.run, ...(index === 0 && { per_day_usd: BUDGETS.runnerDay }) };
      return job(name, SPEND, { ...again, ...together, ...metered, budget });
    }),
    ...Array.from({ length: alarms }, (_, index) => job(alarmName(index), alarm, again)),
    { runner: 'pinged', external: true, period: '1d' },
    ...[STEADY_MONITOR, ...DOOMED_MONITORS].map((monitor) => {
      return { monitor, http: `${site}/${monitor}`, interval: '1s', probes, alerts: { page: 'pager', log: 'pager' } };
    }),
  ];
}
