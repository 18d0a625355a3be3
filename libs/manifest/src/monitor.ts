import { Matches } from 'class-validator';
import {
  CHECK_TYPES,
  LOCAL_PROBER,
  MONITOR_LIMITS,
  type MonitorDefinition,
  NAME,
  type ProbeDefinition,
} from '#libs/contracts';
import {
  atMostEntries,
  count,
  duration,
  exactlyOne,
  flag,
  inOrder,
  isMap,
  Key,
  type Kind,
  line,
  mapOf,
  name,
  nested,
  orBare,
  type Place,
  readSection,
  says,
  text,
  tidied,
  withRules,
} from '#libs/file-keys';
import { canaryUrl, checkKeys } from '#libs/probes';
import { DependsOn, Owner, RouteKeys } from './alerts';

const MOST_PROBES = 16;
const LONGEST_TIMEOUT = 300;

const proberId = withRules(
  tidied(line(63), (id) => (id.toLowerCase() === LOCAL_PROBER ? LOCAL_PROBER : id)),
  Matches(/^[\w-]+$/, says("It is not a prober's id.", 'Write local, or an id from `midwatch probers`.')),
);

class ProbeKeys implements ProbeDefinition {
  @Key(proberId, "A prober's id, or local.")
  prober: string = LOCAL_PROBER;

  @Key(canaryUrl(), "A page on someone else's infrastructure, which shows whether the prober's own network works.")
  canary_url?: string;
}

const probeMap = atMostEntries(
  MOST_PROBES,
  mapOf(
    name(),
    orBare(nested(ProbeKeys), (prober) => ({ prober })),
    'home: { prober: local }',
  ),
);

const probes: Kind = {
  ...probeMap,
  read(value, place) {
    if (!isMap(value)) return probeMap.read(value, place);
    const fold = (probe: string): string => (NAME.test(probe.toLowerCase()) ? probe.toLowerCase() : probe);
    const folded = Object.fromEntries(Object.entries(value).map(([probe, keys]) => [fold(probe), keys]));
    if (Object.keys(folded).length < Object.keys(value).length) {
      place.refuse('Two probes have one name, as capitals are folded.', 'Rename one of the two.');
    }
    return Object.keys(folded).length === 0 ? undefined : probeMap.read(folded, place);
  },
};

/** Declares them where it stands in the order of the keys. The property that carries it is no key. */
const KeyForEachCheckType = (): PropertyDecorator => (prototype) => {
  for (const type of CHECK_TYPES) {
    const { keys, description } = checkKeys(type);
    Key(keys, description)(prototype, type);
  }
};

export class MonitorKeys {
  static readonly mistaken: ReadonlyMap<string, string> = new Map([
    ['name', 'monitor'],
    ['url', 'http'],
    ['https', 'http'],
    ['every', 'interval'],
    ['schedule', 'interval'],
    ['description', 'title'],
  ]);

  @Key(name(), "The monitor's name. Capitals are folded.", 'Add a line such as "monitor: ledger-api".')
  monitor!: string;

  @Key(line(200), 'A name for people to read.')
  title?: string;

  @Owner()
  owner?: string;

  @KeyForEachCheckType()
  checks?: never;

  @Key(duration(1), 'The time between two slots.')
  interval: number = 30;

  @Key(duration(0.01, LONGEST_TIMEOUT), 'The deadline of one attempt.')
  timeout: number = 10;

  @Key(count(0, 9), 'More attempts in the same slot, after one that failed.')
  retries: number = 1;

  @Key(count(1, 1000), 'This many failing slots in a row open an incident.')
  confirm: number = 2;

  @Key(count(1, 1000), 'This many passing slots in a row resolve it.')
  recover: number = 2;

  @Key(duration(1), 'How long after its start a slot accepts attempts. Default: (retries + 1) × 2 × timeout + 30s.')
  window?: number;

  @Key(flag(), 'It fails only on independent evidence: two networks, or one whose canary passed.')
  production: boolean = true;

  @Key(count(1, MOST_PROBES), 'With `production: false`: how many probes must fail. Default: 1.')
  quorum?: number;

  @Key(flag(), 'It is shown on the status page.')
  public: boolean = false;

  @Key(duration(1), 'A production monitor that is unknown or degraded for this long pages.')
  blind_after: number = 900;

  @Key(probes, 'Who checks it, by names of your choice. Default: one probe on the local prober.')
  probes: Record<string, ProbeDefinition> = { [LOCAL_PROBER]: { prober: LOCAL_PROBER } };

  @DependsOn()
  depends_on?: string[];

  @Key(text(1000), 'The first command for whoever is paged.')
  first?: string;

  @Key(nested(RouteKeys), 'Where notices go.')
  alerts: MonitorDefinition['alerts'] = {};
}

/** Checks each key, then the rules between keys. The result counts only if `place` gained no fault. */
export function checkMonitor(body: Record<string, unknown>, place: Place): MonitorDefinition {
  const keys = readSection(MonitorKeys, body, place);
  exactlyOne(MonitorKeys, CHECK_TYPES, body, place);
  const definition = inOrder<MonitorDefinition>(MonitorKeys, {
    window: Math.round((keys.retries + 1) * 2 * keys.timeout * 1000) / 1000 + 30,
    ...(!keys.production && { quorum: 1 }),
    ...keys,
  });
  // A value that was refused is missing here, and would look like a second fault.
  if (place.faults.length === 0) checkBetween(definition, place);
  return definition;
}

function checkBetween(definition: MonitorDefinition, place: Place): void {
  const { monitor, production, quorum, probes, window, interval, depends_on = [] } = definition;
  if (quorum !== undefined && production) {
    place
      .at('quorum')
      .refuse('A production monitor goes by networks and canaries.', 'Remove it, or add "production: false".');
  } else if (quorum !== undefined && quorum > Object.keys(probes).length) {
    place.at('quorum').refuse('It is more than there are probes, so it could never fail.', 'Lower it, or add probes.');
  }
  if (window > interval * MONITOR_LIMITS.openSlots) {
    place
      .at('window')
      .refuse(
        `It is longer than ${MONITOR_LIMITS.openSlots} intervals.`,
        'Shorten "window" or "timeout", or raise "interval".',
      );
  }
  if (depends_on.includes(monitor)) {
    place.at('depends_on').refuse('A monitor cannot depend on itself.', 'Remove its own name.');
  }
}
