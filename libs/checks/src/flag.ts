import { lstat, stat } from 'node:fs/promises';
import { dirname } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { RunnerDefinition } from '#libs/contracts';
import { callTimeoutMs, within } from './deadline';
import { describeAnswer, isSuccess, statusOf } from './http';
import { objectExists } from './s3';
import { causeOf, type Surroundings } from './surroundings';

export type Flag = { state: 'tripped' | 'clear' } | { state: 'unreadable'; cause: string };

/** A flag is tripped when it exists, and clear only when it certainly does not. No flag is a clear one. */
export async function readFlag({ kill_switch }: RunnerDefinition, surroundings: Surroundings): Promise<Flag> {
  if (kill_switch === undefined) return { state: 'clear' };
  try {
    return { state: (await exists(surroundings.expand(kill_switch), surroundings)) ? 'tripped' : 'clear' };
  } catch (error) {
    return { state: 'unreadable', cause: causeOf(error, surroundings) };
  }
}

async function exists(address: string, surroundings: Surroundings): Promise<boolean> {
  if (/^https?:\/\//i.test(address)) return pageExists(address);
  if (/^file:\/\//i.test(address)) return within(callTimeoutMs(), () => fileExists(fileURLToPath(address)));
  if (/^s3:\/\//i.test(address)) return objectExists(address, surroundings);
  throw new Error('its address starts with none of s3://, https:// and file://');
}

async function pageExists(address: string): Promise<boolean> {
  const answer = await statusOf('GET', address);
  if (answer.status === 404 || answer.status === 410) return false;
  // A redirect to a sign-in page ends in a 200, whether or not the flag exists.
  if (isSuccess(answer) && answer.redirected) throw new Error('its address redirects. Use the final one.');
  if (isSuccess(answer)) return true;
  throw new Error(`${describeAnswer(answer)}; expected 2xx for a flag that exists, or 404`);
}

async function fileExists(path: string): Promise<boolean> {
  try {
    await lstat(path);
    return true;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'ENOENT') throw error;
  }
  const folder = dirname(path);
  await stat(folder).catch(() => {
    throw new Error(`the folder ${folder} does not exist. Create or mount it, or correct \`kill_switch\`.`);
  });
  return false;
}
