import type { ReactNode } from 'react';
import { hasStatus } from '../api/request';
import { Callout } from './callout';

interface Props<Data> {
  from: { data: Data | undefined; error: Error | null };
  children: (data: Data) => ReactNode;
}

/** Shows an answer once it is there. One that could not be refreshed stays, unless what it showed is gone. */
export function Loaded<Data>({ from: { data, error }, children }: Props<Data>): ReactNode {
  if (data !== undefined && !hasStatus(error, 404)) return children(data);
  if (error) return <Callout tone="bad">{error.message}</Callout>;
  return (
    <p className="loading" role="status">
      Loading…
    </p>
  );
}
