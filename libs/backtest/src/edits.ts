// Which edits the recorded history can judge, and what they make of each revision in it.
import { isDeepStrictEqual } from 'node:util';
import type { HealthRules, Unjudged } from '#libs/contracts';

type Kind = 'runner' | 'monitor' | 'settings';
type Keys = Record<string, unknown>;

/** A definition as it is saved now, and as an apply would leave it. */
interface Change {
  kind: Kind;
  name: string;
  before?: object;
  after: object;
}

/** New values by key, as `alerts.stopped_after`. Undefined takes the key away. */
type Patch = ReadonlyMap<string, unknown>;

export interface Edits {
  runner: Map<string, Patch>;
  monitor: Map<string, Patch>;
  settings: Map<string, Patch>;
  unjudged: Unjudged[];
}

export const PRODUCTIVITY = 'health.productivity';
/** The keys that turn a monitor's attempts into outages and blindness. */
export const VERDICT_KEYS = ['confirm', 'recover', 'quorum', 'blind_after'];

const SECTIONS = ['alerts', 'health'];
const JUDGED: Record<Kind, string[]> = {
  runner: ['time_bounded', 'depends_on', 'alerts.page_within', 'alerts.stopped_after', PRODUCTIVITY],
  monitor: [...VERDICT_KEYS, 'depends_on'],
  settings: ['quiet_hours', 'maintenance'],
};
const WITHOUT_BEARING = ['title', 'first', 'public', 'public_url', 'retention', 'alerts.log'];
const ROUTES = ['owner', 'alerts.page', 'page_channel', 'owner_email', 'channels', 'rotations'];
const WOULD_CHANGE: Record<Kind, string> = {
  runner: 'the recorded runs and checks were made without it',
  monitor: 'the recorded attempts were made without it',
  settings: 'the recorded runs and attempts were made without it',
};

export function editsOf(changes: Change[]): Edits {
  const edits: Edits = { runner: new Map(), monitor: new Map(), settings: new Map(), unjudged: [] };
  for (const { kind, name: subject, before = kind === 'settings' ? {} : undefined, after } of changes) {
    if (!before) {
      edits.unjudged.push({ subject, key: null, reason: `it is a new ${kind}, with no history` });
      continue;
    }
    const [old, edited] = [keysOf(before), keysOf(after)];
    const patch = new Map<string, unknown>();
    for (const key of new Set([...old.keys(), ...edited.keys()])) {
      if (WITHOUT_BEARING.includes(key) || isDeepStrictEqual(old.get(key), edited.get(key))) continue;
      const reason = obstacle(kind, key, old, edited);
      if (reason === undefined) patch.set(key, edited.get(key));
      else edits.unjudged.push({ subject, key, reason });
    }
    if (patch.size > 0) edits[kind].set(subject, patch);
  }
  return edits;
}

function obstacle(
  kind: Kind,
  key: string,
  old: Map<string, unknown>,
  edited: Map<string, unknown>,
): string | undefined {
  if (ROUTES.includes(key)) return 'it changes who gets a page, and a backtest compares whether and when';
  if (!JUDGED[kind].includes(key)) return WOULD_CHANGE[kind];
  if (key === 'quorum' && old.get('production') !== edited.get('production')) return 'it depends on `production`';
  if (key === PRODUCTIVITY && hasCounter(edited.get(key) as HealthRules['productivity']))
    return 'what a query, a command or a glob counted is not recorded';
  return undefined;
}

export function hasCounter(rules: HealthRules['productivity']): boolean {
  return (rules?.sql ?? rules?.command ?? rules?.files) !== undefined;
}

function keysOf(definition: object): Map<string, unknown> {
  return new Map(
    Object.entries(definition as Keys).flatMap(([key, value]): [string, unknown][] =>
      SECTIONS.includes(key)
        ? Object.entries((value ?? {}) as Keys).map(([inner, held]) => [`${key}.${inner}`, held])
        : [[key, value]],
    ),
  );
}

/** A revision with the edited keys. The rest stays as it was at its time. */
export function patched<Definition extends object>(definition: Definition, patch: Patch | undefined): Definition {
  if (!patch) return definition;
  const keys = { ...definition } as Keys;
  for (const [path, value] of patch) {
    const [key, inner] = path.split('.') as [string, string?];
    keys[key] = inner === undefined ? value : { ...(keys[key] as Keys), [inner]: value };
  }
  return keys as Definition;
}
