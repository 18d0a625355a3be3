// What each event of the log means for incidents.
import type { AlertRow, DependencyKind, IncidentClass, LoggedEvent, Unmet } from '#libs/contracts';

export const CAUSES = [
  'runner.completed',
  'run.refused',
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
] as const;

export type Cause = LoggedEvent<(typeof CAUSES)[number]>;

/** Something is wrong. */
export interface Sign {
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
}

/** Something is right again. */
export interface Relief {
  /** Default: all of them. */
  classes?: IncidentClass[];
  how: string;
  success?: true;
}

const SUCCESS: Relief = {
  classes: ['state', 'model', 'tool', 'unknown', 'readiness', 'budget'],
  how: 'a run that succeeded',
  success: true,
};

export function classOf(row: AlertRow): IncidentClass {
  if (row === 'stale_input') return 'state';
  if (row === 'core_not_ready' || row === 'tool_not_ready') return 'readiness';
  return row === 'dead_letters_stuck' ? 'dead_letters' : row;
}

export function meaningOf(event: Cause): Sign | Relief | undefined {
  switch (event.type) {
    case 'runner.completed':
      return event.data.dry_run ? undefined : ofCompletion(event.data);
    case 'run.refused': {
      const { dry_run, run_id, trigger } = event.data;
      return dry_run ? undefined : ofRefusal(event.data, run_id, trigger !== 'dead_letter');
    }
    case 'runner.frozen':
      return { row: 'state', symptom: event.data.symptom, run_id: event.data.run_id, lasting: true };
    case 'runner.unfrozen':
      return { classes: ['state'], how: `${event.data.by}, who unfroze it` };
    case 'runner.killed':
      return { row: 'kill_switch', symptom: event.data.reason, run_id: null, lasting: true };
    case 'runner.revived':
      return { classes: ['kill_switch'], how: 'its revival' };
    case 'runner.removed':
      return { how: 'the removal of its runner' };
    case 'budget.spent':
      return { row: 'budget', symptom: spending(event.data), run_id: event.data.run_id };
    case 'check.failed': {
      const { layer, failures } = event.data;
      const row = layer === 'readiness' ? readinessRow(failures.map(({ dependency }) => dependency)) : layer;
      const symptom = failures.map(({ name, detail, credential }) => naming(credential, `${name}: ${detail}`));
      return { row, symptom: symptom.join('; '), run_id: null, lasting: true };
    }
    case 'check.passed':
      return { classes: [event.data.layer], how: 'a check that passed' };
    case 'dead_letters.alarmed': {
      const { after_drain, symptom } = event.data;
      return { row: after_drain ? 'dead_letters_stuck' : 'dead_letters', symptom, run_id: null, lasting: true };
    }
    case 'dead_letters.cleared':
      return { classes: ['dead_letters'], how: 'a queue that is within its limits again' };
  }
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

function ofRefusal({ precondition, reason, dependency, credential }: Unmet, run_id: string, counts: boolean): Sign {
  const seen = { symptom: naming(credential, reason), run_id };
  switch (precondition) {
    case 'credential':
    case 'input_schema':
      return { ...seen, row: 'tool', counts };
    case 'not_ready':
      return { ...seen, row: readinessRow([dependency]), counts };
    case 'input_stale':
      return { ...seen, row: 'stale_input' };
    case 'budget':
      return { ...seen, row: 'budget' };
    case 'kill_switch':
      return { ...seen, row: 'kill_switch', echo: true, lasting: true };
    case 'frozen':
      return { ...seen, row: 'state', echo: true, lasting: true };
  }
}

function readinessRow(dependencies: (DependencyKind | undefined)[]): AlertRow {
  return dependencies.some((kind) => kind === 'model' || kind === 'state_store') ? 'core_not_ready' : 'tool_not_ready';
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
