import { DEFAULT_MODEL, type Provider, type RunnerDefinition, type Settings } from '#libs/contracts';
import { listed, type Lookup } from './warnings';

const KEY_OF: Record<Provider, string> = { anthropic: 'ANTHROPIC_API_KEY', openai: 'OPENAI_API_KEY' };

/** The models that it may call, as far as its runbook says. A command's are its own choice. */
function modelsOf({ skill, role, model, fallback_model }: RunnerDefinition, { roles = {} }: Settings): string[] {
  if (skill === undefined) return [];
  const ofRole = role !== undefined && Object.hasOwn(roles, role) ? roles[role] : undefined;
  return [model ?? ofRole?.model ?? DEFAULT_MODEL, ...(fallback_model === undefined ? [] : [fallback_model])];
}

/** The runners that need a provider's key, where it does not resolve. An executor elsewhere may still have it. */
export async function keyWarnings(
  definitions: RunnerDefinition[],
  settings: Settings,
  lookup: Lookup,
): Promise<string[]> {
  const warnings: string[] = [];
  for (const [provider, key] of Object.entries(KEY_OF) as [Provider, string][]) {
    if (lookup(key) !== undefined) continue;
    const lacking: string[] = [];
    for (const definition of definitions) {
      const calls =
        definition.meter?.includes(provider) ??
        modelsOf(definition, settings).some((model) => model.startsWith(`${provider}/`));
      if (calls && !(await hasOwnVariable(definition, key))) lacking.push(definition.runner);
    }
    if (lacking.length === 0) continue;
    warnings.push(`${key} does not resolve, for ${listed(lacking)}. Set it with \`midwatch secrets set ${key}\`.`);
  }
  return warnings;
}

async function hasOwnVariable({ env = {}, env_file }: RunnerDefinition, name: string): Promise<boolean> {
  if (name in env || env_file === undefined) return name in env;
  const { readEnvFile } = await import('#libs/commands');
  // A file that cannot be read here has a warning of its own.
  return readEnvFile(env_file).then(
    (variables) => name in variables,
    () => true,
  );
}
