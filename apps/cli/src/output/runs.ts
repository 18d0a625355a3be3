import type { Run } from '#libs/contracts';
import { oneLine } from './text';

export function describeRun(run: Run): string {
  const time = took(run);
  const spent = cost(run);
  const detail = run.error ?? run.summary;
  const outcome = `${run.dry_run ? 'Dry run' : 'Run'} ${run.run_id} of ${run.runner}: ${run.status}${time ? ` after ${time}` : ''}${spent ? `, for ${spent}` : ''}.`;
  return detail ? `${outcome} ${oneLine(detail)}` : outcome;
}

export function took({ started_at, ended_at }: Run): string | null {
  if (!started_at || !ended_at) return null;
  const elapsed = (Date.parse(ended_at) - Date.parse(started_at)) / 1000;
  if (elapsed < 60) return `${elapsed.toFixed(1)}s`;
  const minutes = Math.floor(elapsed / 60);
  return minutes < 60 ? `${minutes}m${Math.floor(elapsed % 60)}s` : `${Math.floor(minutes / 60)}h${minutes % 60}m`;
}

/** To the micro-dollar, in which spend is counted. Null for a run that cost nothing. */
export function cost({ cost_usd }: Run): string | null {
  return cost_usd > 0 ? `$${cost_usd.toFixed(6).replace(/0{1,4}$/, '')}` : null;
}

/** The columns that a narrow list of runs gives up, in order: first those that would say the same on every row. */
export function spareColumns(runs: Run[], runner: string | undefined): string[] {
  const others = ['PRODUCED', 'TRIGGER', 'TOOK'];
  return [
    ...(runner === undefined ? [] : ['RUNNER']),
    ...(runs.some(cost) ? [...others, 'COST'] : ['COST', ...others]),
  ];
}
