import type { NewEvent } from '#libs/contracts';
import type { PingAddresses } from '#libs/pings';
import { isForeign } from '../selection';

const MASK = '***';
/** A shorter value is a word, and masking it would garble the history. */
const SHORTEST = 6;
/** API tokens and prober keys, which are stored nowhere but can be told by their shape. */
const SHAPES = ['mw_[0-9a-f]{12}_[\\w-]{43}', 'mwp_[0-9a-f]{64}'];
const UUID = /[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}/gi;
/** What a job or another system wrote, in which no key means anything to Midwatch. */
const FREE_FORM = new Set(['input', 'item', 'items', 'env', 'with']);
/** Midwatch's own names, ids and fixed words. One that happens to contain a secret's value is not that secret. */
const STRUCTURE = new RegExp(
  '^(runner|monitor|subject|pool|lane|status|state|previous|trigger|kind|class|failure_class|type|target|row|outcome|' +
    'layer|scope|dependency|was|classes|collection|depends_on|on_complete|on_error|affected|' +
    'probe|prober|timezone|overlap|catch_up|builtin|autonomy|skill|behind|next|hash|precondition|' +
    '(run|incident|notice|output|dead_letter|batch|check|prober)_id)$',
);
/** Among a million of them, some contain a secret such as 123456 by chance. */
const HASH = /^[0-9a-f]{24,64}$/;

const escaped = (text: string): string => text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
const inJson = (text: string): string => JSON.stringify(text).slice(1, -1);

/**
 * Hides secrets on their way into an archive. Midwatch puts none in the log, but a person can, as a trigger's input,
 * and a job can print a value before it is stored as a secret.
 */
export class Scrubber {
  private readonly secret: RegExp;
  private readonly secretInJson: RegExp;

  constructor(
    secrets: string[],
    private readonly pings: PingAddresses,
  ) {
    // The longest first, as one may contain another.
    const values = [...new Set(secrets)].filter(({ length }) => length >= SHORTEST).sort((a, b) => b.length - a.length);
    this.secret = new RegExp([...values.map(escaped), ...SHAPES].join('|'), 'g');
    this.secretInJson = new RegExp([...values.map(inJson).map(escaped), ...SHAPES, UUID.source].join('|'), 'i');
  }

  /** False for nearly every event, which can then leave without being parsed. */
  suspects(json: string): boolean {
    return this.secretInJson.test(json);
  }

  /** `mask` gives what stands in a secret's place. */
  text(text: string, mask: (secret: string) => string = () => MASK): string {
    const hidden = text.replace(this.secret, mask);
    return hidden.replace(UUID, (uuid) => (this.pings.isOwn(uuid.toLowerCase()) ? mask(uuid) : uuid));
  }

  data({ type, data }: NewEvent): unknown {
    return this.value(data, '', isForeign(type));
  }

  value(value: unknown, key: string, isFree: boolean): unknown {
    if (typeof value === 'string') {
      const hidden = !isFree && STRUCTURE.test(key) ? value : this.text(value);
      return !isFree && hidden !== MASK && HASH.test(value) ? value : hidden;
    }
    if (Array.isArray(value)) return value.map((inner) => this.value(inner, key, isFree));
    if (typeof value !== 'object' || value === null) return value;
    return Object.fromEntries(
      Object.entries(value).map(([name, inner]) => [
        isFree ? this.text(name) : name,
        this.value(inner, name, isFree || FREE_FORM.has(name)),
      ]),
    );
  }
}

/** A canary that was filled in keeps a mark, since a monitor's verdicts depend on whether it had one. */
export function withoutExternalCheck(event: NewEvent): NewEvent {
  if (event.type === 'monitor.saved') {
    const probes = event.data.probes.map((probe) => (probe.canary_filled ? { ...probe, canary_url: MASK } : probe));
    return { ...event, data: { ...event.data, probes } };
  }
  if (event.type !== 'settings.saved') return event;
  const { external_check_url, ...settings } = event.data.settings;
  const { external_check_url: file, ...origins } = event.data.origins ?? {};
  return { ...event, data: { ...event.data, settings, origins } };
}
