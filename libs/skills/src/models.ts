import { DEFAULT_MODEL, type Provider, type RunnerDefinition, type Settings } from '#libs/contracts';

interface ModelChoice {
  /** The model, and then its fallback if it has one. */
  models: string[];
  providers: Partial<Record<Provider, { baseUrl?: string }>>;
}

export const providerOf = (model: string): Provider => model.slice(0, model.indexOf('/')) as Provider;

/** The runner's model, else its role's, else the default. A `base_url` is for that model's provider alone. */
export function chooseModels(
  { model, fallback_model, base_url, role }: RunnerDefinition,
  roles: Settings['roles'] = {},
): ModelChoice {
  const named = Object.entries(roles).find(([name]) => name.toLowerCase() === role?.toLowerCase());
  const ofRole = model === undefined ? named?.[1] : undefined;
  const first = model ?? ofRole?.model ?? DEFAULT_MODEL;
  return {
    models: fallback_model ? [first, fallback_model] : [first],
    providers: {
      ...(fallback_model && { [providerOf(fallback_model)]: {} }),
      [providerOf(first)]: { baseUrl: base_url ?? ofRole?.base_url },
    },
  };
}
