// What a definition names elsewhere may be applied later, so its absence is a warning and not a fault.
import { cut, NAME, OWN_EVENT_PREFIXES, type Read, type RunnerDefinition, type Settings } from '#libs/contracts';
import { channelNamed } from '#libs/incidents';
import { monitorFileStream } from '#libs/monitors';
import { runbookStream } from '#libs/runs';
import { SHAPES } from '../http/shapes';
import { filterWarnings } from './filter-warnings';
import { nameOf, type Definition } from './warnings';

const OWN_EVENT_TYPES = SHAPES.definitions.EventType?.enum as string[];

type Find = (name: string) => Definition | undefined;

/** `definitions` stand for what is saved under their names, and `removed` are the names that are about to go. */
export function linkWarnings(
  read: Read,
  definitions: Definition[],
  settings: Settings,
  removed: string[] = [],
): string[] {
  const known = new Map<string, Definition | undefined>(removed.map((name) => [name, undefined]));
  for (const definition of definitions) known.set(nameOf(definition), definition);
  const find: Find = (name) =>
    known.has(name)
      ? known.get(name)
      : [read(runbookStream, name), read(monitorFileStream, name)].find((saved) => saved && !saved.removed)?.definition;

  return definitions.flatMap((definition) => {
    const unknown = (definition.depends_on ?? []).filter((name) => !find(name));
    return [
      ...unknown.map((name) => `depends_on names "${name}", which is neither a runner nor a monitor.`),
      ...('runner' in definition
        ? [...ofChain(definition, find), ...ofTriggers(definition, find), ...ofOutputs(definition, settings)]
        : []),
    ].map((warning) => `${nameOf(definition)}: ${warning}`);
  });
}

function ofChain({ chain = {} }: RunnerDefinition, find: Find): string[] {
  return (['on_complete', 'on_error'] as const).flatMap((key) =>
    (chain[key] ?? []).flatMap((name) => {
      const why = whyNotStarted(find(name));
      return why === undefined ? [] : `chain.${key} names "${name}", which ${why}, so the chain will not start it.`;
    }),
  );
}

function whyNotStarted(child: Definition | undefined): string | undefined {
  if (!child || !('runner' in child)) return 'is not a runner';
  if (child.external) return 'is an external job';
  return child.autonomy === 'manual' ? 'has "autonomy: manual"' : undefined;
}

function ofTriggers({ on = [] }: RunnerDefinition, find: Find): string[] {
  return on.flatMap(({ event, filter = {} }) => {
    const [prefix = ''] = event.toLowerCase().split('.');
    // Another system's event may have any type, and mean anything by `runner`.
    if (!OWN_EVENT_PREFIXES.includes(prefix)) return [];
    if (!OWN_EVENT_TYPES.includes(event)) {
      const kin = OWN_EVENT_TYPES.filter((type) => type.startsWith(`${prefix}.`));
      return `its trigger waits for ${event}, which never happens.${kin.length > 0 ? ` Use one of ${kin.join(', ')}.` : ''}`;
    }
    const unknown = (['runner', 'monitor'] as const).flatMap((kind) =>
      [filter[kind]].flat().flatMap((name) => {
        if (typeof name !== 'string' || (NAME.test(name) && kind in (find(name) ?? {}))) return [];
        return `its trigger on ${event} waits for the ${kind} ${JSON.stringify(cut(name, 80))}, and there is none.`;
      }),
    );
    return [...unknown, ...filterWarnings({ event, filter })];
  });
}

function ofOutputs({ outputs = [] }: RunnerDefinition, settings: Settings): string[] {
  return outputs.flatMap(({ target, channel }) =>
    channel === undefined || channelNamed(settings, channel)?.type === target
      ? []
      : `its ${target} outputs go to ${JSON.stringify(channel)}, and no ${target} channel has that name. Define one in midwatch.yaml.`,
  );
}
