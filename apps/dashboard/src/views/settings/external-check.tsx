import { useState, type ReactElement } from 'react';
import type { ExternalCheck } from '#libs/contracts';
import { useApi } from '../../api/queries';
import { request } from '../../api/request';
import { useCan } from '../../api/session';
import { TextField } from '../../ui/fields';
import { Loaded } from '../../ui/loaded';
import { Card } from '../../ui/page';
import { SmallForm } from '../../ui/small-form';

export function ExternalCheckCard(): ReactElement {
  const saved = useApi<ExternalCheck>('/external-check', { follows: ['settings'] });
  const [typed, setTyped] = useState<string>();
  const isAdmin = useCan('admin');
  return (
    <Card title="External check">
      <p className="faint">
        The canary of each monitor that has one network and none of its own: a page on someone else's servers. A change
        reaches a monitor when that is next changed or resumed.
      </p>
      <Loaded from={saved}>
        {({ url }) =>
          isAdmin ? (
            <div className="form">
              <SmallForm
                submit="Save"
                does={() => request('POST', '/external-check', { body: { url: (typed ?? url).trim() } })}
                done="Saved."
                then={() => setTyped(undefined)}
              >
                <TextField
                  label="External check URL"
                  code
                  inputMode="url"
                  hint="Empty: such monitors are refused."
                  value={typed ?? url}
                  onChange={setTyped}
                />
              </SmallForm>
            </div>
          ) : (
            <p className="mono">{url || 'None'}</p>
          )
        }
      </Loaded>
    </Card>
  );
}
