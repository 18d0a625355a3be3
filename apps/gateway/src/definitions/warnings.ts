import type { RunnerDefinition, Settings } from '#libs/contracts';
import { channelFor } from '#libs/incidents';
import { referencesIn } from '#libs/secrets';

const NAMES_LISTED = 5;

export function listed(names: string[]): string {
  const rest = names.length - NAMES_LISTED;
  return names.slice(0, NAMES_LISTED).join(', ') + (rest > 0 ? ` and ${rest} more` : '');
}

/** Where notices would not go as their runbooks say, or would reach nobody. */
export function routingWarnings(definitions: RunnerDefinition[], settings: Settings): string[] {
  const undefinedChannels = definitions.flatMap((definition) =>
    (['page', 'log'] as const).flatMap((route) => {
      const name = definition.alerts[route];
      if (name === undefined || channelFor(route, definition, settings) !== undefined) return [];
      return `${definition.runner}: alerts.${route} names ${JSON.stringify(name)}, which is not among the channels. Its notices go to the local outbox.`;
    }),
  );
  const unheard = definitions
    .filter((definition) => channelFor('page', definition, settings) === undefined)
    .map(({ runner }) => runner);
  if (unheard.length === 0) return undefinedChannels;
  const outboxOnly = `Pages for ${listed(unheard)} reach only the local outbox. Define a channel in midwatch.yaml, and name it in alerts.page.`;
  return [...undefinedChannels, outboxOnly];
}

/** The `${NAME}` references that do not resolve here. An executor elsewhere may still have them. */
export async function unresolvedWarnings(
  definitions: RunnerDefinition[],
  settings: Settings | undefined,
  lookup: (name: string) => string | undefined,
): Promise<string[]> {
  const warnings: string[] = [];
  const check = (owner: string, value: object | undefined, fromFile: object = {}): void => {
    for (const name of new Set(referencesIn(JSON.stringify(value ?? {})))) {
      if (Object.hasOwn(fromFile, name) || lookup(name) !== undefined) continue;
      warnings.push(`${owner}: \${${name}} does not resolve. Set it with \`midwatch secrets set ${name}\`.`);
    }
  };
  for (const [name, channel] of Object.entries(settings?.channels ?? {})) check(`channel ${name}`, channel);
  for (const { runner, env, env_file } of definitions) {
    let fromFile = {};
    if (env_file !== undefined) {
      const { readEnvFile } = await import('#libs/commands');
      fromFile = await readEnvFile(env_file).catch(() => {
        warnings.push(`${runner}: env_file ${env_file} cannot be read here. It must be there on the pool's executors.`);
        return {};
      });
    }
    check(runner, env, fromFile);
  }
  return warnings;
}
