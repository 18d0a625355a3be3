import { readFile, stat } from 'node:fs/promises';
import { LIMITS, messageOf } from '#libs/contracts';
import { parseEnvLines } from './env-lines';

export async function readEnvFile(path: string): Promise<Record<string, string>> {
  const refusal = (why: string): Error => new Error(`The env_file ${path} ${why}.`);
  const unreadable = ({ code }: NodeJS.ErrnoException): never => {
    throw code === 'ENOENT'
      ? refusal('does not exist. Create it, or correct `env_file`')
      : refusal(`cannot be read (${code}). Let the executor's user read it`);
  };
  const file = await stat(path).catch(unreadable);
  if (!file.isFile()) throw refusal('is not a regular file. Point `env_file` at a file of NAME=value lines');
  if (file.size > LIMITS.fileBytes) throw refusal(`is over the limit of ${LIMITS.fileBytes} bytes. Shorten it`);
  const text = new TextDecoder().decode(await readFile(path).catch(unreadable));
  if (text.includes('\0')) throw refusal('holds NUL characters, as UTF-16 does. Save it as UTF-8');
  try {
    return parseEnvLines(text);
  } catch (error) {
    throw refusal(messageOf(error));
  }
}
