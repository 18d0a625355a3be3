// What becomes of one event when a name is erased.
import { INSTALLATION, type LoggedEvent } from '#libs/contracts';
import { attemptsIn, batchEvent } from '#libs/monitors';
import { spendIn } from '#libs/runs';
import { isForeign } from '../selection';

const GAP = '[erased]';
const words = (list: string): Set<string> => new Set(list.split(' '));

/** Lists of runners and monitors. */
const LISTS = words('affected depends_on on_complete on_error runners');
/** They name a runner or one of its incidents, and may be absent. */
const LINKS = words('via behind beside');
const PROSE = words('text body title titles summary symptom reason error detail hint how warning rule fix prevention');
const FREE_FORM = words('input item filter');
/** A definition says what another runner does, so only its descriptions and its filters may change. */
const DEFINITIONS = words('definition settings');
const IN_DEFINITIONS = { prose: words('title first'), free: words('filter') };
/** What is in these is checked against a hash, or is another runner's configuration. */
const VERBATIM_TYPES = /^(skill|collection|erasure)\./;
const VERBATIM_KEYS = words('with env tools http');

type Place = 'event' | 'definition' | 'free';

export function wordPattern(name: string): string {
  return `(?<![A-Za-z0-9_-])${name}(?![A-Za-z0-9_-])`;
}

export class Eraser {
  private readonly word: RegExp;

  constructor(readonly name: string) {
    this.word = new RegExp(wordPattern(name), 'gi');
  }

  /** A tombstone, the event without the name, or the very same event if it has nothing to lose. */
  rewrite(event: LoggedEvent): LoggedEvent {
    if (event.subject === this.name) return tombstone(event);
    if (event.type === 'attempts.recorded') return this.rewriteBatch(event);
    if (VERBATIM_TYPES.test(event.type) || !this.isIn(event.data)) return event;
    if (event.type === 'event.matched' || event.type === 'event.retried') {
      const runs = event.data.runs.filter(({ runner }) => runner !== this.name);
      if (runs.length === event.data.runs.length) return event;
      return runs.length === 0 ? tombstone(event) : ({ ...event, data: { ...event.data, runs } } as LoggedEvent);
    }
    const data = this.without(event.data, '', isForeign(event.type) ? 'free' : 'event');
    return JSON.stringify(data) === JSON.stringify(event.data) ? event : ({ ...event, data } as LoggedEvent);
  }

  /** Whether some text in a JSON value has the name as a word. */
  isIn(value: unknown): boolean {
    if (typeof value === 'string') return value.search(this.word) >= 0;
    return typeof value === 'object' && value !== null && Object.values(value).some((inner) => this.isIn(inner));
  }

  private rewriteBatch(event: LoggedEvent<'attempts.recorded'>): LoggedEvent {
    if (!event.data.monitor.includes(this.name)) return event;
    const others = attemptsIn(event).filter(({ monitor }) => monitor !== this.name);
    return others.length === 0 ? tombstone(event) : { ...event, ...batchEvent(event.data.prober_id, others) };
  }

  private without(value: unknown, key: string, place: Place): unknown {
    if (typeof value === 'string') return this.withoutInText(value, key, place);
    if (typeof value !== 'object' || value === null) return value;
    if (Array.isArray(value)) {
      const kept = place !== 'free' && LISTS.has(key) ? value.filter((one) => one !== this.name) : value;
      return kept.map((inner) => this.without(inner, key, place));
    }
    if (place === 'event' && key === 'incident' && (value as { subject?: string }).subject === this.name) return null;
    const entries = Object.entries(value).map(([name, inner]: [string, unknown]) => {
      if (place === 'free') return [name.replace(this.word, GAP), this.without(inner, name, place)];
      return [name, VERBATIM_KEYS.has(name) ? inner : this.without(inner, name, placeUnder(name, place))];
    });
    return Object.fromEntries(entries);
  }

  private withoutInText(text: string, key: string, place: Place): string | undefined {
    if (place === 'event' && LINKS.has(key)) return text.split('.')[0] === this.name ? undefined : text;
    const isProse = place === 'free' || (place === 'event' ? PROSE : IN_DEFINITIONS.prose).has(key);
    return isProse ? text.replace(this.word, GAP) : text;
  }
}

function placeUnder(key: string, place: Place): Place {
  if ((place === 'event' ? FREE_FORM : IN_DEFINITIONS.free).has(key)) return 'free';
  return DEFINITIONS.has(key) ? 'definition' : place;
}

function tombstone(event: LoggedEvent): LoggedEvent {
  const spend = spendIn(event);
  return { ...event, type: 'event.erased', subject: INSTALLATION, data: spend ? { spend } : {} };
}
