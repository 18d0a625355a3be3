import type { Run } from '#libs/contracts';
import { oneLine } from './text';

export function describeRun(run: Run): string {
  const time = took(run);
  const detail = run.error ?? run.summary;
  const outcome = `${run.dry_run ? 'Dry run' : 'Run'} ${run.run_id} of ${run.runner}: ${run.status}${time ? ` after ${time}` : ''}.`;
  return detail ? `${outcome} ${oneLine(detail)}` : outcome;
}

export function took({ started_at, ended_at }: Run): string | null {
  if (!started_at || !ended_at) return null;
  const elapsed = (Date.parse(ended_at) - Date.parse(started_at)) / 1000;
  if (elapsed < 60) return `${elapsed.toFixed(1)}s`;
  const minutes = Math.floor(elapsed / 60);
  return minutes < 60 ? `${minutes}m${Math.floor(elapsed % 60)}s` : `${Math.floor(minutes / 60)}h${minutes % 60}m`;
}
