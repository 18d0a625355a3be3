import type { ReactElement } from 'react';
import { useLocation } from 'wouter';
import type { Runner, Triggered } from '#libs/contracts';
import { path, request } from '../../api/request';
import { Action } from '../../ui/action';

interface Props {
  runner: Runner;
  small?: boolean;
}

const UNDO = {
  active: ['pause', 'Pause'],
  paused: ['resume', 'Resume'],
  killed: ['revive', 'Revive'],
  frozen: ['unfreeze', 'Unfreeze'],
} as const;

export function RunNow({ runner: { name, state, definition }, small }: Props): ReactElement | null {
  const [, navigate] = useLocation();
  if (definition.external || state === 'killed' || state === 'frozen') return null;
  return (
    <Action
      needs="trigger"
      kind={small ? undefined : 'primary'}
      small={small}
      label={`Run now: ${name}`}
      does={() => request<Triggered>('POST', '/runners/trigger', { body: { runner_id: name } })}
      done={small ? `Started ${name}.` : undefined}
      then={({ run_id }) => small || navigate(path`/runs/${run_id}`)}
    >
      Run now
    </Action>
  );
}

/** Pauses it, or undoes whatever has stopped it. */
export function Switch({ runner: { name, state }, small }: Props): ReactElement {
  const [route, text] = UNDO[state];
  const confirm =
    state === 'frozen'
      ? { title: `Unfreeze ${name}?`, text: 'Its runs and writes go on. Mend its state first.' }
      : undefined;
  return (
    <Action
      needs="operate"
      small={small}
      label={`${text} ${name}`}
      confirm={confirm}
      does={() => request('POST', path`/runners/${name}/${route}`)}
    >
      {text}
    </Action>
  );
}

export function Kill({ runner: { name, state }, small }: Props): ReactElement | null {
  if (state === 'killed') return null;
  const confirm = {
    title: `Kill ${name}?`,
    text: 'Its runs are stopped, new ones are refused, and whoever is on call is paged. Pause is the quiet way to stop.',
  };
  return (
    <Action
      needs="operate"
      kind="danger"
      small={small}
      label={`Kill ${name}`}
      confirm={confirm}
      does={() => request('POST', path`/runners/${name}/kill`, { body: {} })}
    >
      Kill
    </Action>
  );
}
