import { useState, type ReactElement } from 'react';
import type { NewProber, Settings } from '#libs/contracts';
import { useApi } from '../../api/queries';
import { request, ROOT } from '../../api/request';
import { TextField } from '../../ui/fields';
import { SmallForm } from '../../ui/small-form';
import { ShownOnce } from './shown-once';

const LABEL = /^[A-Za-z0-9][A-Za-z0-9 _.-]{0,62}$/;

export function AddProber({ close }: { close: () => void }): ReactElement {
  const [typed, setTyped] = useState('');
  const [made, setMade] = useState<NewProber>();
  const publicUrl = useApi<Settings>('/settings').data?.public_url;
  const network_label = typed.trim();
  if (made) {
    const environment = [
      `MIDWATCH_CONTROL_ORIGIN=${(publicUrl ?? ROOT.href).replace(/\/+$/, '')}`,
      `MIDWATCH_PROBER_ID=${made.prober_id}`,
      `MIDWATCH_PROBER_KEY=${made.key}`,
      `MIDWATCH_NETWORK_LABEL="${made.network_label}"`,
    ];
    return (
      <ShownOnce
        label="Its environment"
        advice="Run `midwatch prober` on that network, with this environment."
        secret={environment.join('\n')}
        close={close}
      />
    );
  }
  return (
    <SmallForm
      submit="Add"
      does={() => request<NewProber>('POST', '/probers', { body: { network_label } })}
      then={setMade}
    >
      <TextField
        label="Network"
        required
        placeholder="cloud"
        hint="Probers with the same label count as one vantage."
        error={
          network_label && !LABEL.test(network_label)
            ? 'Use up to 63 letters, digits, spaces, dots, - and _.'
            : undefined
        }
        value={typed}
        onChange={setTyped}
      />
    </SmallForm>
  );
}
