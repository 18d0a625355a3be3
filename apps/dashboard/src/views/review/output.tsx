import type { ReactElement } from 'react';
import { Link, useLocation, useSearchParams } from 'wouter';
import type { Output } from '#libs/contracts';
import { useApi } from '../../api/queries';
import { path } from '../../api/request';
import { Callout } from '../../ui/callout';
import { Dialog } from '../../ui/dialog';
import { Loaded } from '../../ui/loaded';
import { State, words } from '../../ui/state';
import type { Column } from '../../ui/table';
import { Facts } from '../../ui/text';
import { Time } from '../../ui/time';
import { RunLink } from '../shared/links';
import { Decisions } from './decisions';
import { OUTPUT_EVENTS } from './events';
import './review.css';

const PREVIEW_CHARS = 400;

function Source({ output: { run_id, runner, decided_by } }: { output: Output }): ReactElement {
  return run_id === null ? <>posted by {decided_by}</> : <RunLink id={run_id}>{runner}</RunLink>;
}

function Preview({ output: { output_id, title, body, reason } }: { output: Output }): ReactElement {
  const [location] = useLocation();
  const [filters] = useSearchParams();
  const search = new URLSearchParams({ ...Object.fromEntries(filters), output: output_id });
  return (
    <div className="preview">
      <Link to={`${location}?${search}`} replace>
        {title}
      </Link>
      <span className="clamp faint">{reason ?? body.slice(0, PREVIEW_CHARS)}</span>
    </div>
  );
}

export const OUTPUT_COLUMNS: Record<'title' | 'source', Column<Output>> = {
  title: { header: 'Output', phone: 'title', cell: (output) => <Preview output={output} /> },
  source: { header: 'From', width: 10, cell: (output) => <Source output={output} /> },
};

/** An output in full. */
export function OutputDialog({ id, onClose }: { id: string; onClose: () => void }): ReactElement {
  const answer = useApi<Output>(path`/outputs/${id}`, { follows: OUTPUT_EVENTS });
  return (
    <Dialog title={answer.data?.title ?? 'Output'} onClose={onClose}>
      <Loaded from={answer}>
        {(output) => {
          const { body, reason, status, target, staged_at, decided_by, key } = output;
          return (
            <>
              {reason && <Callout tone="warn">{reason}</Callout>}
              {body && (
                <div className="lines output-body" role="group" aria-label="Its text" tabIndex={0}>
                  {body}
                </div>
              )}
              <Facts
                of={{
                  Status: <State is={status} />,
                  Target: words(target),
                  From: <Source output={output} />,
                  Staged: <Time at={staged_at} exact />,
                  'Decided by': decided_by,
                  Key: <span className="clamp">{key}</span>,
                }}
              />
              {(status === 'held' || status === 'failed' || status === 'uncertain') && (
                <div className="row">
                  <Decisions status={status} outputs={[output]} primary then={onClose} />
                </div>
              )}
            </>
          );
        }}
      </Loaded>
    </Dialog>
  );
}
