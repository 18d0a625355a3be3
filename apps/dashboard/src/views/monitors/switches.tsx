import { useState, type ReactElement } from 'react';
import type { Monitor, MonitorCheck } from '#libs/contracts';
import { path, request } from '../../api/request';
import { Action } from '../../ui/action';
import { Dialog } from '../../ui/dialog';
import { Attempts } from './attempts';

export function PauseSwitch({ name, paused, small }: { name: string; paused: boolean; small?: boolean }): ReactElement {
  const text = paused ? 'Resume' : 'Pause';
  return (
    <Action
      needs="operate"
      small={small}
      label={`${text} ${name}`}
      done={`${text}d ${name}.`}
      does={() => request('POST', path`/monitors/${name}/${text.toLowerCase()}`)}
    >
      {text}
    </Action>
  );
}

export function CheckNow({ monitor: { name, probes } }: { monitor: Monitor }): ReactElement {
  const [isWaiting, setWaiting] = useState(false);
  const [result, setResult] = useState<MonitorCheck>();
  const check = (): Promise<MonitorCheck> => {
    setWaiting(true);
    return request<MonitorCheck>('POST', path`/monitors/${name}/check`).finally(() => setWaiting(false));
  };
  return (
    <>
      <Action needs="operate" kind="primary" does={check} then={setResult}>
        {isWaiting ? 'Asking the probers…' : 'Check now'}
      </Action>
      {result && (
        <Dialog
          title={result.passed ? 'The check passed' : 'The check did not pass'}
          onClose={() => setResult(undefined)}
        >
          <Attempts probes={probes} attempts={result.attempts} isOver />
          <p className="faint">A check by hand does not change the monitor's state.</p>
        </Dialog>
      )}
    </>
  );
}
