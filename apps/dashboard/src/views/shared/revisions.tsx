import type { ReactElement } from 'react';
import type { Revision } from '#libs/contracts';
import { useList } from '../../api/queries';
import { Loaded } from '../../ui/loaded';
import { Card } from '../../ui/page';
import { Time } from '../../ui/time';

const TONES: Record<string, string> = { '+': 'good', '-': 'bad' };

/** `route` is the runner's or the monitor's. */
export function Revisions({ name, route }: { name: string; route: string }): ReactElement {
  const list = useList<Revision>(`${route}/revisions`, {
    query: { limit: 10 },
    follows: ['runner.saved', 'monitor.saved'],
    subject: name,
  });
  return (
    <Loaded from={list}>
      {(revisions) => (
        <>
          {revisions.map(({ revision, saved_at, by, file, diff }) => (
            <Card key={revision} title={`Revision ${revision}`}>
              <p className="faint">
                Saved by {by} <Time at={saved_at} />
                {file && `, from ${file}`}
              </p>
              <pre className="verbatim diff" role="group" aria-label={`Changes in revision ${revision}`} tabIndex={0}>
                {diff
                  .trimEnd()
                  .split('\n')
                  .map((line, index) => (
                    <span key={index} className={TONES[line.charAt(0)]}>
                      {line}
                    </span>
                  ))}
              </pre>
            </Card>
          ))}
          {list.more && (
            <button className="button" onClick={list.more}>
              Show older revisions
            </button>
          )}
        </>
      )}
    </Loaded>
  );
}
