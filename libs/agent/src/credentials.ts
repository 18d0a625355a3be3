import type { Surroundings } from '#libs/checks';
import { messageOf, type Provider, type RunnerDefinition } from '#libs/contracts';
import { expand, MOVED_PREFIX, referencesIn } from '#libs/secrets';
import { toolFailure } from './failure';

export const KEY_VARIABLES: Record<Provider, string> = { anthropic: 'ANTHROPIC_API_KEY', openai: 'OPENAI_API_KEY' };

/** The name of the runner's credential that is held in this variable, else the variable's own. */
export function credentialNamed(variable: string, { credentials = [], env = {} }: RunnerDefinition): string {
  const holds = (name: string): boolean =>
    name === variable || (Object.hasOwn(env, name) && referencesIn(env[name] as string).includes(variable));
  return credentials.find(({ env: name }) => name !== undefined && holds(name))?.name ?? variable;
}

export function credentialIn(settings: string[], definition: RunnerDefinition): string | undefined {
  const variables = settings.flatMap(referencesIn).filter((name) => !name.startsWith(MOVED_PREFIX));
  const declared = variables.find((variable) => credentialNamed(variable, definition) !== variable);
  const variable = declared ?? variables[0];
  return variable && credentialNamed(variable, definition);
}

/** Fills in a tool's setting. A name in the runner's `env` means what it would mean to a command. */
export function fillIn(text: string, definition: RunnerDefinition, surroundings: Surroundings): string {
  const { env = {} } = definition;
  return expand(text, (name) => {
    try {
      return surroundings.expand(Object.hasOwn(env, name) ? (env[name] as string) : `\${${name}}`);
    } catch (error) {
      throw toolFailure(messageOf(error), { credential: credentialIn([`\${${name}}`], definition) });
    }
  });
}
