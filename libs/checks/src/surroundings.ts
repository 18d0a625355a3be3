import { maskerOf, readEnvFile, urlPasswords } from '#libs/commands';
import { cut, messageOf, type RunnerDefinition } from '#libs/contracts';
import { expand, fromEnvironment, MOVED_PREFIX, namesASecret, replaceUrlPasswords } from '#libs/secrets';
import { callTimeoutMs, within } from './deadline';

const DETAIL_CHARS = 500;

/** The values that a runner's checks may use. */
export interface Surroundings {
  /** Fills in each `${NAME}`. It throws, naming the fix, for one with no value. */
  expand(text: string): string;
  /** What the command would see under this name; failing that, a secret or an environment value. It never throws. */
  variable(name: string): string | undefined;
  /** Hides the secrets, each value that was handed out above, and the password of any URL. */
  mask(text: string): string;
  /** Why the `env_file` could not be read, if it could not. */
  readonly fault?: string;
}

export async function surroundingsOf(
  { env = {}, env_file }: RunnerDefinition,
  secrets: ReadonlyMap<string, string>,
): Promise<Surroundings> {
  let fault: string | undefined;
  let fromFile = new Map<string, string>();
  try {
    if (env_file) fromFile = new Map(Object.entries(await within(callTimeoutMs(), () => readEnvFile(env_file))));
  } catch (error) {
    fault = messageOf(error);
  }

  const hidden = new Set(secrets.values());
  const note = (
    name: string,
    value: string | undefined,
    isSecret = namesASecret(name, value ?? ''),
  ): string | undefined => {
    if (value !== undefined && isSecret) hidden.add(value);
    for (const password of urlPasswords(value ?? '')) hidden.add(password);
    return value;
  };
  for (const [name, value] of [...fromFile, ...Object.entries(env)]) note(name, value);

  const lookup = (name: string): string | undefined => fromFile.get(name) ?? secrets.get(name) ?? fromEnvironment(name);
  const fill = (text: string): string => {
    const filled = expand(text, (name) => {
      // The file comes first, so without it any other value may be the wrong one.
      if (fault) throw new Error(`\${${name}} has no value. ${fault}`);
      const value = note(name, lookup(name), true);
      if (value === undefined) throw new Error(`\${${name}} has no value. ${fixFor(name)}`);
      return value;
    });
    for (const password of urlPasswords(filled)) hidden.add(password);
    return filled;
  };
  return {
    fault,
    expand: fill,
    variable(name) {
      try {
        return note(name, Object.hasOwn(env, name) ? fill(env[name] as string) : lookup(name));
      } catch {
        return undefined;
      }
    },
    mask: (text) => replaceUrlPasswords(maskerOf([...hidden])(text), () => '***'),
  };
}

/** An error as a check may report it. */
export function causeOf(error: unknown, surroundings: Surroundings): string {
  return cut(surroundings.mask(messageOf(error)), DETAIL_CHARS);
}

function fixFor(name: string): string {
  return name.startsWith(MOVED_PREFIX)
    ? 'It stands for a password that `apply` stored. Apply the runbook again.'
    : `Run \`midwatch secrets set ${name}\`, or add it to the runner's env_file.`;
}
