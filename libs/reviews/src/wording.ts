import { cut, type RunnerDefinition, type Settings } from '#libs/contracts';
import { counted, vitalLines, type Vitals } from './all-healthy';

const DAY_MS = 86_400_000;
const EXPIRY_WARNING_MS = 14 * DAY_MS;
/** With these, the longest review is under half of an event's limit. */
const RUNNERS_LISTED = 1000;
export const TO_DOS_LISTED = 100;
const QUOTE_CHARS = 100;

export interface Tally {
  runs: number;
  failed: number;
  refused: number;
  /** Runs that ended after more than one attempt. */
  retried: number;
  cost_usd: number;
}

export const NO_TALLY: Tally = { runs: 0, failed: 0, refused: 0, retried: 0, cost_usd: 0 };

export interface ReviewFacts {
  from: string;
  until: string;
  definitions: RunnerDefinition[];
  budget: Settings['budget'];
  tallies: Map<string, Tally>;
  /** Those of the period before. Null in the first. */
  earlier: Map<string, Tally> | null;
  /** The number that are open, by subject. */
  deadLetters: Map<string, number>;
  vitals?: Vitals;
  unfinished: { count: number; oldest: { incident_id: string; subject: string; symptom: string }[] };
}

/** The review as plain text. What needs doing comes first, and so do the runners in trouble. */
export function reviewText(facts: ReviewFacts): string {
  const { from, until, tallies, deadLetters, unfinished, budget } = facts;
  const total = (key: keyof Tally): number => sum([...tallies.values()].map((tally) => tally[key]));
  const allowed = [
    ...(budget?.per_day_usd === undefined ? [] : [`${dollars(budget.per_day_usd)} a day`]),
    ...(budget?.per_month_usd === undefined ? [] : [`${dollars(budget.per_month_usd)} a month`]),
  ];
  const entries = unfinished.oldest.map(
    ({ subject, incident_id, symptom }) => `${subject}: ${quoted(symptom)} (${incident_id})`,
  );
  return [
    `Review of ${minute(from)} to ${minute(until)} UTC`,
    '',
    `${counted(total('runs'), 'run')}, ${total('failed')} failed, ${total('retried')} needed retries.`,
    `${counted(sum([...deadLetters.values()]), 'dead letter')} open.`,
    `${dollars(total('cost_usd'))} spent${allowed.length > 0 ? `, with a budget of ${allowed.join(' and ')}` : ''}.`,
    ...(facts.vitals ? vitalLines(facts.vitals) : []),
    ...section('Credentials near expiry', expiring(facts), TO_DOS_LISTED),
    ...section('Runbook entries that need a fix or a prevention', entries, TO_DOS_LISTED, unfinished.count),
    ...section('Runners', runnerLines(facts), RUNNERS_LISTED),
  ].join('\n');
}

function runnerLines({ from, until, definitions, tallies, earlier, deadLetters }: ReviewFacts): string[] {
  const days = Math.max(1, (Date.parse(until) - Date.parse(from)) / DAY_MS);
  const rows = definitions.map(({ runner, budget }) => {
    const { runs, failed, refused, retried, cost_usd } = tallies.get(runner) ?? NO_TALLY;
    const dead = deadLetters.get(runner) ?? 0;
    const allowed = (budget?.per_day_usd ?? 0) * days;
    const burn = allowed > 0 ? ` (${Math.round((cost_usd / allowed) * 100)}% of its budget)` : '';
    const parts = [
      counted(runs, 'run'),
      failed > 0 && `${failed} failed`,
      refused > 0 && `${refused} refused`,
      `${retried} needed retries${earlier ? trend(retried, earlier.get(runner)?.retried ?? 0) : ''}`,
      dead > 0 && counted(dead, 'dead letter'),
      (cost_usd > 0 || allowed > 0) && `${dollars(cost_usd)}${burn}`,
    ];
    // A runner that did nothing is as worth a look as one that failed once.
    const trouble = failed + refused + retried + dead + Number(runs === 0);
    return { trouble, line: `${runner}: ${parts.filter(Boolean).join(', ')}` };
  });
  return rows.sort((a, b) => b.trouble - a.trouble).map(({ line }) => line);
}

function trend(count: number, before: number): string {
  if (count === before) return count === 0 ? '' : ' (as before)';
  return ` (${count > before ? 'up' : 'down'} from ${before})`;
}

function expiring({ definitions, until }: ReviewFacts): string[] {
  const now = Date.parse(until);
  const found = definitions.flatMap(({ runner, credentials = [] }) =>
    credentials.flatMap(({ name, expires, owner }) => {
      const left = expires === undefined ? Infinity : Date.parse(expires) - now;
      if (left > EXPIRY_WARNING_MS) return [];
      const when = `${left > 0 ? 'expires' : 'expired'} on ${expires}`;
      return { left, line: `${runner}: ${quoted(name)} ${when}${owner ? ` (ask ${quoted(owner)})` : ''}` };
    }),
  );
  return found.sort((a, b) => a.left - b.left).map(({ line }) => line);
}

function section(title: string, lines: string[], most: number, count = lines.length): string[] {
  const rest = count > most ? [`and ${count - most} more`] : [];
  return ['', `${title}: ${count || 'none'}`, ...[...lines.slice(0, most), ...rest].map((line) => `- ${line}`)];
}

const sum = (numbers: number[]): number => numbers.reduce((total, number) => total + number, 0);
const dollars = (usd: number): string => `$${usd.toFixed(2)}`;
const minute = (time: string): string => time.slice(0, 16).replace('T', ' ');
const quoted = (text: string): string => cut(text.replace(/[\p{Cc}\s]+/gu, ' ').trim(), QUOTE_CHARS);
