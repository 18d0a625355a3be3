import { PROVIDER_VARIABLES, type Provider, type RunnerDefinition, type Settings } from '#libs/contracts';
import { chooseModels } from '#libs/skills';
import { listed, type Lookup } from './warnings';

/** Models with no known price, and providers' keys that do not resolve here. An executor elsewhere may have those. */
export async function modelWarnings(
  definitions: RunnerDefinition[],
  settings: Settings,
  lookup: Lookup,
): Promise<string[]> {
  const byModel = new Map<string, string[]>();
  const byKey = new Map<string, string[]>();
  const add = (groups: Map<string, string[]>, name: string, runner: string): unknown =>
    groups.get(name)?.push(runner) ?? groups.set(name, [runner]);

  for (const definition of definitions) {
    const { models, direct } = callsOf(definition, settings);
    for (const model of models) add(byModel, model, definition.runner);
    for (const provider of direct) {
      const { key, baseUrl } = PROVIDER_VARIABLES[provider];
      // A compatible server may want no key.
      if (!(await hasAny(definition, [key, baseUrl], lookup))) add(byKey, key, definition.runner);
    }
  }
  const warnings = [...byKey].map(
    ([key, runners]) => `${key} does not resolve, for ${listed(runners)}. Set it with \`midwatch secrets set ${key}\`.`,
  );
  if (byModel.size === 0) return warnings;
  const prices = await (await import('#libs/meter')).loadPrices(settings.prices);
  const unpriced = [...byModel].filter(([model]) => !prices.tariffOf(model).known);
  return warnings.concat(
    unpriced.map(
      ([model, runners]) =>
        `${model}, the model of ${listed(runners)}, has no known price, so it is charged the dearest one. Add it to "prices" in the settings.`,
    ),
  );
}

/** A skill's models, and the providers whose own servers it calls. A command chooses its models itself. */
function callsOf(definition: RunnerDefinition, { roles }: Settings): { models: string[]; direct: Provider[] } {
  const { skill, meter = [], base_url } = definition;
  if (skill === undefined) return { models: [], direct: base_url === undefined ? meter : [] };
  const { models, providers } = chooseModels(definition, roles);
  const direct = (Object.keys(providers) as Provider[]).filter((name) => providers[name]?.baseUrl === undefined);
  return { models: [...new Set(models)], direct };
}

async function hasAny({ env = {}, env_file }: RunnerDefinition, names: string[], lookup: Lookup): Promise<boolean> {
  if (names.some((name) => name in env || lookup(name) !== undefined)) return true;
  if (env_file === undefined) return false;
  const { readEnvFile } = await import('#libs/commands');
  // A file that cannot be read here has a warning of its own.
  return readEnvFile(env_file).then(
    (variables) => names.some((name) => name in variables),
    () => true,
  );
}
