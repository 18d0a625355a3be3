import { homedir } from 'node:os';
import { unescape } from 'node:querystring';
import { expand, fromEnvironment, MOVED_PREFIX, namesASecret, NEVER_LENT, replaceUrlPasswords } from '#libs/secrets';
import { findUser } from './account';
import type { CommandAttempt } from './attempt';
import { readEnvFile } from './env-file';
import type { Launch } from './protocol';

const LOCALE = /^(LANG|LANGUAGE|LC_[A-Z]+)$/;

/** A `${NAME}` with no value. It is a missing credential, so its class is `tool`. */
export class Unresolved extends Error {}

/** The part of the executor's environment that every command gets. */
export function inheritedEnvironment(): Record<string, string> {
  const locale = Object.entries(process.env).filter(([name]) => LOCALE.test(name)) as [string, string][];
  return { PATH: process.env.PATH ?? '/usr/local/bin:/usr/bin:/bin', HOME: homedir(), ...Object.fromEntries(locale) };
}

/** Turns a definition into a process to start. It throws, naming the fix, when it cannot. */
export async function prepareLaunch(attempt: CommandAttempt, inherited: Record<string, string>): Promise<Launch> {
  const { definition } = attempt;
  const { entrypoint, shell, cwd } = definition;
  if (entrypoint === undefined || !shell || !cwd) throw new Error(`${definition.runner} is not a command.`);
  const fromFile = definition.env_file === undefined ? {} : await readEnvFile(definition.env_file);
  const user = definition.user === undefined ? undefined : await findUser(definition.user);

  const secrets: string[] = [];
  const fromEnv = Object.entries(definition.env ?? {}).map(([variable, text]): [string, string] => [
    variable,
    expand(text, (name) => {
      const value = own(fromFile, name) ?? attempt.secrets.get(name) ?? fromEnvironment(name);
      if (value === undefined) throw unresolved(name, `env.${variable}`);
      secrets.push(value);
      return value;
    }),
  ]);
  const declared = [...Object.entries(fromFile), ...fromEnv];
  const { lent = {}, withheld = [] } = attempt;
  secrets.push(...withheld);
  for (const [variable, value] of [...declared, ...Object.entries(lent)]) {
    if (namesASecret(variable, value)) secrets.push(value);
    secrets.push(...urlPasswords(value));
  }
  const script = expand(entrypoint, (name) => {
    if (!name.startsWith(MOVED_PREFIX)) return undefined;
    if (!attempt.secrets.has(name)) throw unresolved(name, 'entrypoint');
    secrets.push(attempt.secrets.get(name) as string);
    return attempt.secrets.get(name);
  });

  const env: Record<string, string> = {
    ...inherited,
    ...(user && { HOME: user.home }),
    ...(attempt.traceparent && { TRACEPARENT: attempt.traceparent }),
    ...Object.fromEntries(declared.filter(([, value]) => !withheld.some((secret) => value.includes(secret)))),
    ...lent,
    MIDWATCH_RUN_ID: attempt.runId,
    MIDWATCH_ATTEMPT: String(attempt.attempt),
    MIDWATCH_PROMPT_VERSION: attempt.promptVersion,
    MIDWATCH_IDEMPOTENCY_KEY: attempt.idempotencyKey,
    ...(attempt.dryRun && { MIDWATCH_DRY_RUN: '1' }),
  };
  env.PATH = [...(definition.path ?? []), env.PATH].filter(Boolean).join(':');
  const withNul = Object.entries({ ...env, entrypoint: script }).find(([, value]) => value.includes('\0'));
  if (withNul) throw new Error(`${withNul[0]} holds a NUL character, which no command can be given. Remove it.`);

  const [program = shell, ...options] = shell.trim().split(/\s+/);
  const { trigger = null, input = null, parent = null } = attempt.context;
  return {
    program,
    args: [...options, '-c', script],
    cwd,
    env,
    account: user && user.uid !== process.getuid?.() ? { uid: user.uid, gid: user.gid } : undefined,
    context: JSON.stringify({ trigger, input, parent }),
    secrets,
    maxRuntimeSeconds: definition.max_runtime_seconds,
  };
}

/** The passwords of the URLs in `text`, as written and decoded. */
export function urlPasswords(text: string): string[] {
  const passwords: string[] = [];
  replaceUrlPasswords(text, (password) => {
    passwords.push(password, unescape(password));
    return password;
  });
  return passwords;
}

function own(variables: Record<string, string | undefined>, name: string): string | undefined {
  return Object.hasOwn(variables, name) ? variables[name] : undefined;
}

function unresolved(name: string, field: string): Unresolved {
  let fix = `Run \`midwatch secrets set ${name}\`, or add it to the runner's env_file.`;
  if (name.startsWith(MOVED_PREFIX)) fix = 'It stands for a password that `apply` stored. Apply the runbook again.';
  if (NEVER_LENT.includes(name)) fix = `The executor's own is never handed to a command. ${fix}`;
  return new Unresolved(`\${${name}} in ${field} has no value. ${fix}`);
}
