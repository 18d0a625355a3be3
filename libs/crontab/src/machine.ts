import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { sync as which } from 'which';

/** What a crontab leaves to the machine that it runs on. */
export interface Machine {
  timezone: string;
  /** Who is asking. Undefined for a user id with no account. */
  user: string | undefined;
  /** Undefined if there is no such account. */
  homeOf(user: string): string | undefined;
  hasFolder(path: string): boolean;
  hasProgram(name: string): boolean;
}

export function thisMachine(): Machine {
  const accounts = new Map<string, string[] | undefined>();
  return {
    timezone: Intl.DateTimeFormat().resolvedOptions().timeZone,
    user: account(String(process.getuid?.()))?.[0],
    homeOf(user) {
      if (!accounts.has(user)) accounts.set(user, account(user));
      return accounts.get(user)?.at(-2);
    },
    hasFolder: existsSync,
    hasProgram: (name) => which(name, { nothrow: true }) !== null,
  };
}

/** The fields of its passwd line. */
function account(nameOrId: string): string[] | undefined {
  const [program, query] = process.platform === 'darwin' ? ['id', '-P'] : ['getent', 'passwd'];
  const { status, stdout } = spawnSync(program, [query, '--', nameOrId], { encoding: 'utf8', timeout: 10_000 });
  return status === 0 ? stdout.trim().split(':') : undefined;
}
