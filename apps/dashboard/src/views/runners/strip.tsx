import type { ReactElement } from 'react';
import type { RecentRuns } from '#libs/contracts';
import { useApi } from '../../api/queries';
import { dayAndTime } from '../../ui/format';
import { lookOf, words } from '../../ui/state';

/** A runner's last runs, oldest first. A failure is taller, as well as red. */
export function Strip({ name, chunk }: { name: string; chunk: string }): ReactElement | null {
  const { data } = useApi<RecentRuns>('/runs/recent', { query: { runners: chunk }, follows: ['run'], shared: true });
  const runs = data?.items.filter(({ runner }) => runner === name).reverse() ?? [];
  if (runs.length === 0) return null;
  const succeeded = runs.filter(({ status }) => status === 'succeeded').length;
  return (
    <span className="strip" role="img" aria-label={`${succeeded} of the last ${runs.length} succeeded`}>
      {runs.map(({ run_id, status, queued_at }) => (
        <i key={run_id} className={lookOf(status).tone} title={`${words(status)}, ${dayAndTime(queued_at)}`} />
      ))}
    </span>
  );
}
