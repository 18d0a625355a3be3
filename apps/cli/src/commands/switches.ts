import type { Runner } from '#libs/contracts';
import { clientFor } from '../connection';
import { EXIT, Failure } from '../failure';
import type { Options } from '../options';
import { printResult } from '../output/streams';
import { seconds } from '../output/text';
import { asRunner, runnerOrMonitor } from '../subject';

const LONGEST_SILENCE_DAYS = 366;
const UNDO = { paused: 'resume', killed: 'revive', frozen: 'unfreeze' } as const;

export async function pause(name: string, options: Options): Promise<void> {
  const client = await clientFor(options);
  await runnerOrMonitor(
    name,
    async () =>
      printResult(options, await client.pause(name), `Paused ${name}. Runs that are queued already will finish.`),
    async () => printResult(options, await client.pauseMonitor(name), `Paused ${name}.`),
  );
}

export async function resume(name: string, options: Options): Promise<void> {
  const client = await clientFor(options);
  await runnerOrMonitor(
    name,
    async () => {
      const runner = await client.resume(name);
      printResult(options, runner, `Resumed ${name}.${outlook(runner)}`);
    },
    async () => printResult(options, await client.resumeMonitor(name), `Resumed ${name}.`),
  );
}

export async function kill(name: string, options: Options & { reason?: string }): Promise<void> {
  const client = await clientFor(options);
  const runner = await asRunner(client, name, client.kill(name, { reason: options.reason }));
  printResult(options, runner, `Killed ${runner.name}. Its runs are refused until \`midwatch revive ${runner.name}\`.`);
}

export async function revive(name: string, options: Options): Promise<void> {
  const client = await clientFor(options);
  const runner = await asRunner(client, name, client.revive(name));
  printResult(options, runner, `Revived ${runner.name}.${outlook(runner)}`);
}

export async function unfreeze(name: string, options: Options): Promise<void> {
  const client = await clientFor(options);
  const runner = await asRunner(client, name, client.unfreeze(name));
  printResult(options, runner, `Unfroze ${runner.name}.${outlook(runner)}`);
}

export async function silence(name: string, options: Options & { for?: string; end?: boolean }): Promise<void> {
  const request = { seconds: options.end ? 0 : await silenceSeconds(options.for ?? '') };
  const client = await clientFor(options);
  const silence = await runnerOrMonitor(
    name,
    () => client.silence(name, request),
    () => client.silenceMonitor(name, request),
  );
  const state = silence.until ? `held until ${seconds(silence.until)}` : 'no longer held';
  printResult(options, silence, `The pages of ${name} are ${state}.`);
}

async function silenceSeconds(text: string): Promise<number> {
  const { parseDuration } = await import('#libs/runs');
  const length = parseDuration(text);
  if (length && length >= 1 && length <= LONGEST_SILENCE_DAYS * 86_400) return length;
  throw new Failure(
    EXIT.usage,
    `Say how long, from 1s to ${LONGEST_SILENCE_DAYS}d, as in --for 2h. Or end a silence with --end.`,
  );
}

/** One switch may be off while another still holds the runner. */
function outlook({ state, next_slot }: Runner): string {
  if (state !== 'active') return ` It is still ${state}: see \`midwatch ${UNDO[state]} --help\`.`;
  return next_slot ? ` Its next slot is ${seconds(next_slot)}.` : '';
}
