import type { NewEvent, Read } from '#libs/contracts';
import { cadenceOf } from './cadence';
import { wasUnobserved } from './downtime';
import { Ledger, iso } from './ledger';
import { activeRules, watchStream, type Rules, type Started } from './watch';

const UNOBSERVED = 'unobserved: Midwatch was down';
export const SUPERSEDED = 'no longer watched: a later run took its place';

/** Ends whatever of a job's is overdue. Any downtime before now must be in the log already. */
export function passDeadlines(read: Read, { runner }: { runner: string }, now: Date): NewEvent[] {
  return settled(read, runner, now).events;
}

export function settled(read: Read, runner: string, now: Date): Ledger {
  const ledger = new Ledger(read(watchStream, runner), now.getTime());
  const rules = activeRules(ledger.watch);
  for (const run of ledger.watch.started) {
    if (!rules) ledger.letGo(run, 'no longer watched: the runner was stopped');
    else if (run.deadline < ledger.now) endUnfinished(read, ledger, run);
  }
  if (rules) passSlots(read, ledger, rules);
  return ledger;
}

function endUnfinished(read: Read, ledger: Ledger, run: Started): void {
  if (!run.watched) ledger.letGo(run, SUPERSEDED);
  else if (wasUnobserved(read, { from: run.at, until: run.deadline })) ledger.letGo(run, UNOBSERVED);
  else ledger.fail(run, `It started at ${iso(run.at)}, and had not finished by ${iso(run.deadline)}.`);
}

function passSlots(read: Read, ledger: Ledger, rules: Rules): void {
  const next = cadenceOf(rules, ledger.watch.after);
  if (!next) return;
  for (const slot of ledger.openSlots(next, ledger.now - rules.graceMs - 1, UNOBSERVED)) {
    const deadline = slot + rules.graceMs;
    if (wasUnobserved(read, { from: slot, until: deadline })) {
      ledger.skip(slot, UNOBSERVED);
    } else {
      const missed = `No ping came for ${iso(slot)} by ${iso(deadline)}.`;
      const { hint } = ledger.watch;
      ledger.fail(ledger.begin(slot, { missed: true }), hint === null ? missed : `${missed} ${hint}`);
    }
  }
}
