import { postWebhook, refused, send } from '#libs/channels';
import { surroundingsOf } from '#libs/checks';
import {
  mapStrings,
  messageOf,
  type Channel,
  type Delivery,
  type OutputTarget,
  type RunnerDefinition,
  type Target,
} from '#libs/contracts';
import type { RunOutputState } from '#libs/outputs';
import { createFiberyTask, FIBERY_CALLS, FIBERY_GAP_MS } from './fibery';
import { postToSlack } from './slack';

/** Slack takes one message a second. */
const REST_MS: Partial<Record<Target, number>> = { slack: 1000, fibery_task: FIBERY_GAP_MS };
const LONGEST_REST_MS = 60_000;
const RECORDING_MS = 1000;

export interface Write {
  output: RunOutputState;
  definition: RunnerDefinition;
  channels: Record<string, Channel>;
}

/** How long after its intent a write with no outcome counts as uncertain. */
export function patienceFor(target: Target, timeoutMs: number): number {
  return (target === 'fibery_task' ? FIBERY_CALLS * (timeoutMs + FIBERY_GAP_MS) : timeoutMs) + RECORDING_MS;
}

/** A service that asks for a pause asks it of the writes behind this one too. */
export function restAfter(target: Target, { retry_after_ms = 0 }: Delivery): number {
  return Math.min(Math.max(REST_MS[target] ?? 0, retry_after_ms), LONGEST_REST_MS);
}

/** Makes one try at an outside write, and says what came of it. */
export async function write(
  { output, definition, channels }: Write,
  secrets: ReadonlyMap<string, string>,
  timeoutMs: number,
): Promise<Delivery> {
  const entry = definition.outputs?.find(({ target }) => target === output.summary.target) as OutputTarget;
  const name = entry.channel;
  if (name !== undefined && !Object.hasOwn(channels, name))
    return refused(`there is no channel ${name}: add it under \`channels:\``);
  // A channel belongs to the installation, so a runner's env_file has no say in it.
  const own = name === undefined ? definition : { ...definition, env: undefined, env_file: undefined };
  const surroundings = await surroundingsOf(own, secrets);
  let to: OutputTarget | Channel;
  try {
    to = mapStrings(name === undefined ? entry : (channels[name] as Channel), (text) =>
      surroundings.expand(text).trim(),
    );
  } catch (error) {
    return refused(surroundings.mask(messageOf(error)));
  }
  const delivery = await call(to, output, (variable) => surroundings.variable(variable), timeoutMs);
  return { ...delivery, detail: surroundings.mask(delivery.detail) };
}

function call(
  to: OutputTarget | Channel,
  output: RunOutputState,
  lookup: (name: string) => string | undefined,
  timeoutMs: number,
): Promise<Delivery> {
  const { output_id, run_id, runner, target, title, key } = output.summary;
  const { body } = output;
  const text = body === '' ? title : `${title}\n\n${body}`;
  const payload = { kind: 'output', output_id, run_id, runner, target, title, body, key };
  if ('target' in to) {
    const { url = '', secret } = to;
    if (target === 'fibery_task') return createFiberyTask(to, output, timeoutMs);
    return target === 'slack'
      ? postToSlack({ url }, text, timeoutMs)
      : postWebhook({ url, secret }, output_id, payload, timeoutMs);
  }
  if (to.type === 'slack') return postToSlack(to, text, timeoutMs);
  if (to.type === 'webhook') return postWebhook(to, output_id, payload, timeoutMs);
  return send(to, lookup, { id: output_id, body: { kind: 'log', text, incident: null } }, timeoutMs);
}
