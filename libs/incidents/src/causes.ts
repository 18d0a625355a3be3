// What each event of the log means for incidents.
import type { AlertRow, DependencyKind, Incident, LoggedEvent, Track, Unmet, CheckResult } from '#libs/contracts';
import { LOOP_TRACKS, READINESS } from './tracks';

export const CAUSES = [
  'runner.completed',
  'run.refused',
  'run.started',
  'run.deduplicated',
  'runner.frozen',
  'runner.unfrozen',
  'runner.killed',
  'runner.revived',
  'runner.removed',
  'budget.spent',
  'check.failed',
  'check.passed',
  'dead_letters.alarmed',
  'dead_letters.cleared',
  'disk.filling',
  'disk.relieved',
  'outage.opened',
  'outage.resolved',
  'monitor.blinded',
  'monitor.sighted',
  'monitor.removed',
] as const;

export type Cause = LoggedEvent<(typeof CAUSES)[number]>;

/** Something is wrong. */
export interface Sign extends Pick<Incident, 'dependency' | 'outage'> {
  row: AlertRow;
  symptom: string;
  run_id: string | null;
  /** It is a run of the runner's loop, and adds to its streak. */
  counts?: boolean;
  scheduled?: boolean;
  slot?: string | null;
  /** A run that succeeds does not clear it. */
  lasting?: boolean;
  /** It only follows from an incident that there is already. */
  echo?: boolean;
  via?: string;
  /** Nobody waits for the work, whatever its subject's definition says. */
  unhurried?: boolean;
}

/** Something is right again. */
export interface Relief {
  /** Default: all of them. */
  tracks?: Track[];
  /** It ends only an incident of this row. */
  row?: AlertRow;
  /** It ends only the incident of this outage. */
  outage?: number;
  how: string;
  success?: true;
}

const PASSED = 'a check that passed';
const FRESH_INPUT: Relief = { tracks: ['state'], row: 'stale_input', how: 'fresh input' };

const SUCCESS: Relief = {
  tracks: ['state', 'budget', ...LOOP_TRACKS],
  how: 'a run that succeeded',
  success: true,
};

/** In the order in which they apply. */
export function meaningsOf(event: Cause): (Sign | Relief)[] {
  return [meaningOf(event) ?? []].flat();
}

function meaningOf(event: Cause): Sign | Relief | (Sign | Relief)[] | undefined {
  switch (event.type) {
    case 'run.started':
      // Only a run whose preconditions looked outside the log has one.
      return event.data.input_revision === undefined ? undefined : FRESH_INPUT;
    case 'run.deduplicated':
      return FRESH_INPUT;
    case 'runner.completed':
      return event.data.dry_run ? undefined : ofCompletion(event.data);
    case 'run.refused': {
      const { dry_run, run_id, trigger } = event.data;
      if (dry_run) return undefined;
      const sign = ofRefusal(event.data, run_id, trigger !== 'dead_letter');
      // These are checked after the input. A tool may be the kill switch's flag, which comes before it.
      return sign?.row === 'budget' || sign?.row === 'core_not_ready' ? [FRESH_INPUT, sign] : sign;
    }
    case 'runner.frozen':
      return { row: 'state', symptom: event.data.symptom, run_id: event.data.run_id, lasting: true };
    case 'runner.unfrozen':
      return { tracks: ['state'], how: `${event.data.by}, who unfroze it` };
    case 'runner.killed':
      return { row: 'kill_switch', symptom: event.data.reason, run_id: null, lasting: true };
    case 'runner.revived':
      return { tracks: ['kill_switch'], how: 'its revival' };
    case 'runner.removed':
      return { how: 'the removal of its runner' };
    case 'budget.spent': {
      const { spent_usd, limit_usd, run_id } = event.data;
      const rest = spent_usd < limit_usd ? ', and the rest is too little for a call' : '';
      return { row: 'budget', symptom: spending(event.data) + rest, run_id };
    }
    case 'check.failed': {
      const { layer, failures } = event.data;
      return layer === 'readiness' ? ofReadiness(failures) : { row: layer, ...checked(failures) };
    }
    case 'check.passed':
      return event.data.layer === 'readiness' ? ofReadiness([]) : { tracks: [event.data.layer], how: PASSED };
    case 'dead_letters.alarmed': {
      const { after_drain, symptom, via, unhurried } = event.data;
      const row = after_drain ? 'dead_letters_stuck' : 'dead_letters';
      return { row, symptom, run_id: null, lasting: true, via, unhurried };
    }
    case 'dead_letters.cleared':
      return { tracks: ['dead_letters'], how: 'a queue that is within its limits again' };
    case 'disk.filling':
      return { row: 'disk', symptom: event.data.symptom, run_id: null, lasting: true };
    case 'disk.relieved':
      return { tracks: ['disk'], how: 'a disk that has room again' };
    case 'outage.opened': {
      const { symptom, outage, over, started_at } = event.data;
      const sign = { symptom, outage, run_id: null, lasting: true };
      if (!over) return { ...sign, row: 'monitor' };
      return [
        { ...sign, row: 'past_outage', symptom: `from ${started_at}: ${symptom}` },
        { tracks: ['past_outage'], how: 'its recovery, before it was discovered' },
      ];
    }
    case 'outage.resolved':
      return { tracks: ['monitor'], outage: event.data.outage, how: 'checks that passed' };
    case 'monitor.blinded':
      return { row: 'blind', symptom: event.data.symptom, run_id: null, lasting: true };
    case 'monitor.sighted':
      return { tracks: ['blind'], how: 'a verdict, or a pause' };
    case 'monitor.removed':
      return { how: 'the removal of its monitor' };
  }
}

function checked(failures: CheckResult[]): Omit<Sign, 'row'> {
  const symptoms = failures.map(({ layer, name, detail, credential }) =>
    naming(credential, layer === 'productivity' ? detail : `${name}: ${detail}`),
  );
  const run_id = failures.find((failure) => failure.run_id !== undefined)?.run_id ?? null;
  return { symptom: symptoms.join('; '), run_id, lasting: true };
}

/** A check speaks for every kind of dependency, so those that it does not name are ready. */
function ofReadiness(failures: CheckResult[]): (Sign | Relief)[] {
  const ready: Track[] = [];
  const signs = (Object.keys(READINESS) as DependencyKind[]).flatMap((kind): Sign[] => {
    const own = failures.filter(({ dependency = 'tool' }) => dependency === kind);
    if (own.length > 0) return [{ ...notReady(kind), ...checked(own) }];
    ready.push(READINESS[kind]);
    return [];
  });
  return [{ tracks: ready, how: PASSED }, ...signs];
}

function ofCompletion(data: LoggedEvent<'runner.completed'>['data']): Sign | Relief | undefined {
  const { status, failure_class, error, run_id, slot, trigger, credential } = data;
  // One drained item does not show that the loop works.
  if (status === 'succeeded') return trigger === 'dead_letter' ? undefined : SUCCESS;
  if (failure_class === null) return undefined;
  return {
    row: failure_class,
    symptom: naming(credential, error || status),
    run_id,
    // One bad item that fails each of its drains has not stopped the loop.
    counts: trigger !== 'dead_letter',
    slot,
    scheduled: slot !== null || trigger === 'ping',
  };
}

function ofRefusal(
  { precondition, reason, dependency, credential }: Unmet,
  run_id: string,
  counts: boolean,
): Sign | undefined {
  const seen = { symptom: naming(credential, reason), run_id };
  switch (precondition) {
    case 'credential':
    case 'input_schema':
      return { ...seen, row: 'tool', counts };
    case 'not_ready':
      return { ...seen, ...notReady(dependency), counts };
    case 'input_stale':
      return { ...seen, row: 'stale_input' };
    case 'budget':
      return { ...seen, row: 'budget' };
    case 'kill_switch':
      return { ...seen, row: 'kill_switch', echo: true, lasting: true };
    case 'frozen':
      return { ...seen, row: 'state', echo: true, lasting: true };
    case 'too_deep':
      return { ...seen, row: 'unknown' };
    case 'manual_only':
      // A runner that only a person may start is meant to refuse the rest.
      return undefined;
  }
}

function notReady(dependency: DependencyKind = 'tool'): Pick<Sign, 'row' | 'dependency'> {
  return { row: dependency === 'tool' ? 'tool_not_ready' : 'core_not_ready', dependency };
}

/** The name comes first, where no cut loses it. */
function naming(credential: string | undefined, symptom: string): string {
  return credential === undefined ? symptom : `credential ${credential}: ${symptom}`;
}

const BUDGETS = {
  run: 'the budget for one run',
  day: 'the budget for the day',
  installation_day: "the installation's budget for the day",
  installation_month: "the installation's budget for the month",
};

export function spending({ scope, spent_usd, limit_usd }: LoggedEvent<'budget.spent'>['data']): string {
  const dollars = (amount: number): string => `$${amount.toFixed(4).replace(/0{1,2}$/, '')}`;
  return `${dollars(spent_usd)} is spent of ${dollars(limit_usd)}, ${BUDGETS[scope]}`;
}
