import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { LRUCache } from 'lru-cache';
import type { Account } from './protocol';

interface User extends Account {
  home: string;
}

const users = new LRUCache<string, User>({ max: 1000, ttl: 10_000, fetchMethod: lookUp, ignoreFetchAbort: true });

/** The user that a runbook names, if this executor can run commands as it. */
export async function findUser(name: string): Promise<User> {
  const user = await users.forceFetch(name);
  if (process.getuid?.() !== 0 && process.getuid?.() !== user.uid) {
    throw new Error(`Only root can run a command as ${name}. Run the executor as root, or remove \`user\`.`);
  }
  return user;
}

/** Asks the system, which also knows the users of a directory service. */
async function lookUp(name: string): Promise<User> {
  const [program, query] = process.platform === 'darwin' ? ['id', '-P'] : ['getent', 'passwd'];
  try {
    const { stdout } = await promisify(execFile)(program, [query, '--', name], { timeout: 10_000 });
    const fields = stdout.trim().split(':');
    return { uid: Number(fields[2]), gid: Number(fields[3]), home: fields.at(-2) ?? '/' };
  } catch (cause) {
    const message =
      typeof (cause as { code: unknown }).code === 'number'
        ? `The user ${name} does not exist on this executor. Create it, or correct \`user\`.`
        : `The user ${name} could not be looked up. Check that \`${program} ${query} ${name}\` works on this executor.`;
    throw new Error(message, { cause });
  }
}
