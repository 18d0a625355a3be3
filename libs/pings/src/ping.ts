import { PING_LIMITS, type NewEvent, type Read } from '#libs/contracts';
import { cadenceOf, lastSlots, type Cadence } from './cadence';
import { SUPERSEDED, settled } from './deadlines';
import type { Ledger, Outcome } from './ledger';
import { pingNotFound, type Signal } from './protocol';
import { activeRules, watchStream, type Rules, type Started, type Watch } from './watch';

const EARLY_MS = 60_000;
const HOUR_MS = 3_600_000;
/** An hour, less what a clock may be out by. */
const ZONE_APART_MS = HOUR_MS - 5 * EARLY_MS;
const PASSED_OVER = "a later slot's ping came within its grace";
const SYMPTOM_LINES = 5;
const SYMPTOM_CHARS = 1000;

export interface Ping extends Signal {
  runner: string;
  posted: boolean;
  /** With its secrets masked. */
  body: string;
}

export function receivePing(read: Read, ping: Ping, now: Date): NewEvent[] {
  const watch = read(watchStream, ping.runner);
  if (watch.rules === null) throw pingNotFound();
  if (!heeds(watch, ping) || ping.kind === 'log') return [];

  // A ping that is late must not save its slot by getting in before the timer.
  const ledger = settled(read, ping.runner, now);
  if (ping.kind === 'start') start(ledger, watch.rules, ping);
  else
    ledger.end(
      finishedBy(ledger.watch, ping) ?? ledger.begin(fillSlot(ledger, watch.rules), { rid: ping.rid }),
      outcomeOf(ping),
    );
  return ledger.events;
}

/** The run whose output a ping's body is, once the ping has been decided. */
export function runOfPing(read: Read, ping: Ping, events: NewEvent[]): string | null {
  const watch = read(watchStream, ping.runner);
  if (!heeds(watch, ping)) return null;
  const ended = events.at(-1);
  if (ping.kind !== 'start' && ended?.type === 'runner.completed') return ended.data.run_id;
  return namedBy(watch, ping)?.run_id ?? watch.last_run;
}

function heeds(watch: Watch, { posted }: Ping): boolean {
  const rules = activeRules(watch);
  return rules !== null && (posted || !rules.post_only);
}

function start(ledger: Ledger, rules: Rules, ping: Ping): void {
  // A client that did not hear the answer sends it again.
  if (namedBy(ledger.watch, ping)) return;
  const { started } = ledger.watch;
  // The oldest keeps its deadline, so a job that only ever starts still fails.
  if (started.length >= PING_LIMITS.openRuns) ledger.letGo(started[1] as Started, SUPERSEDED);
  ledger.begin(fillSlot(ledger, rules), { rid: ping.rid });
}

function namedBy({ started }: Watch, { rid }: Ping): Started | undefined {
  return rid === undefined ? undefined : started.find((run) => run.rid === rid);
}

function finishedBy(watch: Watch, ping: Ping): Started | undefined {
  const named = namedBy(watch, ping);
  if (named || (ping.kind === 'success' && ping.rid !== undefined)) return named;
  return watch.started.findLast(({ watched }) => watched);
}

/** The slot of a run that begins now. A period begins again with each run. */
function fillSlot(ledger: Ledger, rules: Rules): number | null {
  const { now } = ledger;
  if (rules.periodMs !== null) return now;
  const next = cadenceOf(rules, ledger.watch.after);
  if (!next) return null;

  // It fills the newest. With the oldest, one lost ping would leave every later one a slot behind.
  const open = ledger.openSlots(next, now, PASSED_OVER);
  const newest = open.pop();
  for (const slot of open) ledger.skip(slot, PASSED_OVER);
  if (newest !== undefined) return newest;

  const coming = next(ledger.watch.after);
  const early = coming - now;
  const isNearest = next(now - early) === coming;
  if (early <= EARLY_MS && isNearest) return coming;
  suspectZone(ledger, rules, next);
  return null;
}

function suspectZone(ledger: Ledger, { timezone }: Rules, next: Cadence): void {
  const { now, watch } = ledger;
  if (watch.onTime || watch.hint !== null) return;
  const coming = next(now);
  const [nearest = coming] = lastSlots(next, now - (coming - now), now, 1);
  const off = Math.abs(now - nearest);
  if (off < ZONE_APART_MS) return;
  const hint =
    `A ping came about ${Math.round(off / HOUR_MS)} h ${now < nearest ? 'before' : 'after'} the nearest slot. ` +
    `The schedule is read in ${timezone}: if the job keeps another time zone, set "timezone".`;
  ledger.add({ type: 'ping.puzzled', subject: watch.runner, data: { runner: watch.runner, hint } });
}

function outcomeOf({ kind, exit_code, body }: Ping): Outcome {
  if (kind === 'success') return { status: 'succeeded', exit_code, error: null };
  const plain = exit_code === null ? 'It reported a failure.' : `It reported exit status ${exit_code}.`;
  return { status: 'failed', exit_code, error: lastLines(body) || plain };
}

/** What went wrong is mostly said last. */
function lastLines(body: string): string {
  const lines = body.split(/[\r\n]+/).filter((line) => line.trim() !== '');
  const text = lines.slice(-SYMPTOM_LINES).join('\n').trim();
  return text.length <= SYMPTOM_CHARS ? text : `…${text.slice(1 - SYMPTOM_CHARS).toWellFormed()}`;
}
