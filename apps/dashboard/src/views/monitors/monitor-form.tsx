import type { ReactElement } from 'react';
import { CheckField, TextField } from '../../ui/fields';
import { Card } from '../../ui/page';
import { DefinitionForm } from '../forms/definition-form';
import { NUMBER, type Body, type Codec } from '../forms/draft';
import type { Draft } from '../forms/use-draft';
import { CheckFields } from './check-fields';
import { ProbeFields } from './probe-fields';

const UNITS = Object.entries({ d: 86_400, h: 3600, m: 60, s: 1 });
/** Saved as seconds, and shown in the largest unit that is exact. */
const DURATION: Codec = {
  ...NUMBER,
  show(seconds) {
    const [unit, size] = UNITS.find(([, size]) => Number(seconds) % size === 0) ?? ['', 1];
    return `${Number(seconds) / size}${unit}`;
  },
};

/** Kept as a number, the default would be too short once the timeout or the retries rise. */
function withoutDefaultWindow(saved: Body): Body {
  const { window, ...rest } = saved;
  const usual = (Number(rest.retries) + 1) * 2 * Number(rest.timeout) + 30;
  return Math.abs(Number(window) - usual) < 0.001 ? rest : saved;
}

export default function MonitorForm(): ReactElement {
  return <DefinitionForm kind="monitor" blank={{}} asWritten={withoutDefaultWindow} Fields={Fields} />;
}

function Fields({ draft }: { draft: Draft }): ReactElement {
  const isProduction = draft.body.production !== false;
  const setProduction = (isOn: boolean): void => {
    draft.set('production', isOn);
    if (isOn) draft.set('quorum', undefined);
  };
  return (
    <>
      <CheckFields draft={draft} />
      <Card title="Timing">
        <div className="columns narrow">
          <TextField
            label="Interval"
            placeholder="30s"
            hint="Seconds, or as in 5m."
            {...draft.text('interval', DURATION)}
          />
          <TextField label="Timeout" placeholder="10s" {...draft.text('timeout', DURATION)} />
          <TextField
            label="Retries"
            inputMode="numeric"
            placeholder="1"
            hint="More attempts in the same slot."
            {...draft.text('retries', NUMBER)}
          />
          <TextField
            label="Fails after"
            inputMode="numeric"
            placeholder="2"
            hint="Failing slots in a row."
            {...draft.text('confirm', NUMBER)}
          />
          <TextField
            label="Recovers after"
            inputMode="numeric"
            placeholder="2"
            hint="Passing slots in a row."
            {...draft.text('recover', NUMBER)}
          />
          <TextField
            label="Window"
            hint="How long a slot takes attempts. Empty: enough for them all."
            {...draft.text('window', DURATION)}
          />
        </div>
      </Card>
      <ProbeFields draft={draft} />
      <Card title="Evidence and audience">
        <div>
          <CheckField
            label="Page only when two networks or a canary agree"
            value={isProduction}
            onChange={setProduction}
          />
        </div>
        {!isProduction && (
          <div className="columns narrow">
            <TextField
              label="Quorum"
              inputMode="numeric"
              placeholder="1"
              hint="How many failed probes fail a slot."
              {...draft.text('quorum', NUMBER)}
            />
          </div>
        )}
        <div>
          <CheckField
            label="Show it on the public status page"
            value={draft.body.public === true}
            onChange={(isOn) => draft.set('public', isOn)}
          />
        </div>
      </Card>
    </>
  );
}
