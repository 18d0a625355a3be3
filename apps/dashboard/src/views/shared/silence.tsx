import type { ReactElement } from 'react';
import { request } from '../../api/request';
import { Action, DialogButton } from '../../ui/action';

const LENGTHS = { '1 hour': 3600, '4 hours': 4 * 3600, '1 day': 86_400, '7 days': 7 * 86_400 };

/** `route` is the runner's or the monitor's. */
export function Silence({ name, route }: { name: string; route: string }): ReactElement {
  const silence = (seconds: number): Promise<unknown> => request('POST', `${route}/silence`, { body: { seconds } });
  const form = (close: () => void): ReactElement => (
    <>
      <p>Its pages wait until the silence ends, and are dropped if the incident has resolved by then.</p>
      <div className="row">
        {Object.entries(LENGTHS).map(([length, seconds]) => (
          <Action
            key={length}
            needs="operate"
            does={() => silence(seconds)}
            done={`Silenced for ${length}.`}
            then={close}
          >
            {length}
          </Action>
        ))}
        <Action needs="operate" does={() => silence(0)} done="It is no longer silenced." then={close}>
          End the silence
        </Action>
      </div>
    </>
  );
  return (
    <DialogButton needs="operate" title={`Silence ${name}`} form={form}>
      Silence
    </DialogButton>
  );
}
