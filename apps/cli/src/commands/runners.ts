import { clientFor } from '../connection';
import type { Options } from '../options';
import { printResult } from '../output/streams';
import { seconds } from '../output/text';

export async function pause(name: string, options: Options): Promise<void> {
  const client = await clientFor(options);
  const runner = await client.pause(name);
  printResult(options, runner, `Paused ${runner.name}. Runs that are queued already will finish.`);
}

export async function resume(name: string, options: Options): Promise<void> {
  const client = await clientFor(options);
  const runner = await client.resume(name);
  const next = runner.next_slot ? ` Its next slot is ${seconds(runner.next_slot)}.` : '';
  printResult(options, runner, `Resumed ${runner.name}.${next}`);
}
