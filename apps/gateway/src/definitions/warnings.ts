import { hasMailProvider } from '#libs/channels';
import type { Finding, MonitorDefinition, Read, RunnerDefinition, Settings } from '#libs/contracts';
import { channelNamed, endsInOutbox, failingChannelWarnings, isDefined, pageRoute } from '#libs/incidents';
import { referencesIn } from '#libs/secrets';

const NAMES_LISTED = 5;

export type Definition = RunnerDefinition | MonitorDefinition;
export type Lookup = (name: string) => string | undefined;

export function nameOf(definition: Definition): string {
  return 'runner' in definition ? definition.runner : definition.monitor;
}

export function listed(names: string[]): string {
  const rest = names.length - NAMES_LISTED;
  return names.slice(0, NAMES_LISTED).join(', ') + (rest > 0 ? ` and ${rest} more` : '');
}

/** The warnings of each of `doctor`'s checks. */
export function warningsAsFindings(checks: Record<string, string[]>): Finding[] {
  return Object.entries(checks).flatMap(([check, warnings]) =>
    warnings.map((detail): Finding => ({ check, level: 'warning', detail })),
  );
}

/** Where notices would not go as their runbooks say, or would reach nobody. */
export function routingWarnings(definitions: Definition[], settings: Settings): string[] {
  const hasMail = hasMailProvider();
  const instead = endsInOutbox(settings, null, hasMail) ? 'the local outbox' : 'owner_email';
  const misnamed = (place: string, name: string): string =>
    `${place} names ${JSON.stringify(name)}, which is not among the channels. Its notices go to ${instead}.`;
  const warnings = definitions.flatMap((definition) =>
    (['page', 'log'] as const).flatMap((route) => {
      const name = definition.alerts[route];
      return name === undefined || isDefined(settings, name)
        ? []
        : misnamed(`${nameOf(definition)}: alerts.${route}`, name);
    }),
  );
  for (const key of ['page_channel', 'digest_channel'] as const) {
    const name = settings[key];
    if (name !== undefined && !isDefined(settings, name)) warnings.push(misnamed(key, name));
  }
  for (const [name, { members, overrides = [] }] of Object.entries(settings.rotations ?? {})) {
    for (const member of new Set([...members, ...overrides.map((override) => override.member)])) {
      if (!channelNamed(settings, member)) warnings.push(misnamed(`The rotation ${name}`, member));
    }
  }
  const now = new Date();
  const unheard = definitions
    .filter((definition) =>
      pageRoute(settings, definition, now).channels.every((name) => endsInOutbox(settings, name, hasMail)),
    )
    .map(nameOf);
  if (unheard.length === 0) return warnings;
  const outboxOnly = `Pages for ${listed(unheard)} reach only the local outbox. Define a channel in midwatch.yaml and name it in page_channel or alerts.page, or set owner_email and MAIL_PROVIDER.`;
  return [...warnings, outboxOnly];
}

/** The channels whose last notice was given up on. */
export function channelWarnings(read: Read, settings: Settings): string[] {
  return failingChannelWarnings(read, hasMailProvider(), settings);
}

/** Mail about Midwatch itself has no other way to go. */
export function ownMailWarnings(settings: Settings): string[] {
  if (!endsInOutbox(settings, null, hasMailProvider())) return [];
  return [
    'Mail about Midwatch itself, such as a silent prober or its own downtime, reaches only the local outbox. Set owner_email and MAIL_PROVIDER.',
  ];
}

/** The `${NAME}` references that do not resolve here. An executor elsewhere may still have them. */
export async function unresolvedWarnings(
  definitions: RunnerDefinition[],
  settings: Settings | undefined,
  lookup: Lookup,
): Promise<string[]> {
  const warnings: string[] = [];
  const check = (owner: string, value: object | undefined, fromFile: object = {}): void => {
    for (const name of new Set(referencesIn(JSON.stringify(value ?? {})))) {
      if (Object.hasOwn(fromFile, name) || lookup(name) !== undefined) continue;
      warnings.push(`${owner}: \${${name}} does not resolve. Set it with \`midwatch secrets set ${name}\`.`);
    }
  };
  for (const [name, channel] of Object.entries(settings?.channels ?? {})) check(`channel ${name}`, channel);
  check('roles', settings?.roles);
  for (const definition of definitions) {
    const { runner, env_file } = definition;
    let fromFile = {};
    if (env_file !== undefined) {
      const { readEnvFile } = await import('#libs/commands');
      fromFile = await readEnvFile(env_file).catch(() => {
        warnings.push(`${runner}: env_file ${env_file} cannot be read here. It must be there on the pool's executors.`);
        return {};
      });
    }
    check(runner, expandedParts(definition), fromFile);
  }
  return warnings;
}

/** The parts whose references Midwatch looks up. A command's are the shell's. */
function expandedParts(definition: RunnerDefinition): unknown[] {
  const { env, base_url, tools, outputs, state_store, kill_switch, input, health } = definition;
  return [env, base_url, tools, outputs, definition.with, state_store, kill_switch, input?.url, health?.readiness];
}
