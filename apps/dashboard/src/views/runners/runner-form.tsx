import type { ReactElement } from 'react';
import type { ComingSlots, OutputTarget, Target } from '#libs/contracts';
import { useApi } from '../../api/queries';
import { CheckField, SelectField, TextField } from '../../ui/fields';
import { dayAndTime } from '../../ui/format';
import { Card } from '../../ui/page';
import { DefinitionForm } from '../forms/definition-form';
import { JSON_VALUE, LIST, NUMBER } from '../forms/draft';
import type { Draft } from '../forms/use-draft';
import { WorkFields } from './work-fields';

const TARGETS: Record<Target, string> = {
  insight: 'Insights',
  work_item: 'Work items',
  content_opportunity: 'Content plan',
  content_asset: 'Drafts',
  slack: 'Slack',
  webhook: 'Webhook',
  fibery_task: 'Fibery',
};
const AUTONOMY = {
  '': 'Hold outputs for review',
  automatic: 'Apply outputs at once',
  manual: 'Hold outputs, and run only by hand',
};

export default function RunnerForm(): ReactElement {
  const timezone = Intl.DateTimeFormat().resolvedOptions().timeZone;
  return <DefinitionForm kind="runner" blank={{ entrypoint: '', timezone }} Fields={Fields} />;
}

function Fields({ draft }: { draft: Draft }): ReactElement {
  const isExternal = draft.body.external === true;
  return (
    <>
      <WorkFields draft={draft} />
      <Card title="Trigger">
        <Schedule draft={draft} />
        {!isExternal && (
          <div className="columns narrow">
            <TextField label="Event" code placeholder="work_item.created" {...draft.text('on.0.event')} />
            <TextField
              label="Event filter"
              code
              placeholder='{"runner": "audit"}'
              {...draft.text('on.0.filter', JSON_VALUE)}
            />
          </div>
        )}
      </Card>
      {!isExternal && <Outputs draft={draft} />}
      <Card title="Chains">
        <div className="columns narrow">
          <TextField
            label="After a success, run"
            code
            hint="Runners' names, with commas."
            {...draft.text('chain.on_complete', LIST)}
          />
          <TextField label="After a failure, run" code {...draft.text('chain.on_error', LIST)} />
        </div>
      </Card>
      {!isExternal && (
        <Card title="Guardrails">
          <div className="columns narrow">
            <TextField
              label="Time limit"
              placeholder="300"
              hint="Seconds, or as in 15m."
              {...draft.text('max_runtime_seconds', NUMBER)}
            />
            <TextField label="Dollars a run" inputMode="decimal" {...draft.text('budget.per_run_usd', NUMBER)} />
            <TextField label="Dollars a day" inputMode="decimal" {...draft.text('budget.per_day_usd', NUMBER)} />
            {'skill' in draft.body && (
              <TextField
                label="Tokens"
                inputMode="numeric"
                placeholder="128000"
                {...draft.text('guardrails.max_tokens', NUMBER)}
              />
            )}
            {'skill' in draft.body && (
              <TextField
                label="Model calls"
                inputMode="numeric"
                placeholder="10"
                {...draft.text('guardrails.max_iterations', NUMBER)}
              />
            )}
          </div>
        </Card>
      )}
    </>
  );
}

function Schedule({ draft }: { draft: Draft }): ReactElement {
  const [schedule, timezone] = [draft.text('schedule'), draft.text('timezone')];
  const cron = schedule.value.trim();
  const coming = useApi<ComingSlots>('/schedule', {
    query: { cron, timezone: timezone.value.trim(), count: 3 },
    enabled: cron !== '',
  });
  const next = coming.data ? `Next: ${coming.data.slots.map(dayAndTime).join(' · ')}` : coming.error?.message;
  return (
    <div className="columns narrow">
      <TextField
        label="Schedule"
        code
        placeholder="0 6 * * mon-fri"
        hint={cron ? next : 'A cron, @daily or @every 90s.'}
        {...schedule}
      />
      <TextField label="Time zone" code placeholder="UTC" {...timezone} />
    </div>
  );
}

function Outputs({ draft }: { draft: Draft }): ReactElement {
  const outputs = (draft.body.outputs ?? []) as OutputTarget[];
  const autonomy = draft.text('autonomy');
  const toggle = (target: Target, isOn: boolean): void => {
    const next = isOn ? [...outputs, { target }] : outputs.filter((output) => output.target !== target);
    draft.set('outputs', next.length > 0 ? next : undefined);
  };
  return (
    <Card title="Outputs">
      <div className="row wide">
        {Object.entries(TARGETS).map(([target, label]) => (
          <CheckField
            key={target}
            label={label}
            value={outputs.some((output) => output.target === target)}
            onChange={(isOn) => toggle(target as Target, isOn)}
          />
        ))}
      </div>
      <div className="columns narrow">
        <SelectField<string>
          label="Autonomy"
          options={AUTONOMY}
          {...autonomy}
          value={autonomy.value === 'semi_auto' ? '' : autonomy.value}
        />
        {outputs.flatMap(({ target }, index) => {
          const keys =
            { slack: ['channel'], webhook: ['channel'], fibery_task: ['url', 'token', 'type'] }[target as string] ?? [];
          return keys.map((key) => {
            const field = draft.text(`outputs.${index}.${key}`);
            // A target's only field answers for the whole of it, as when it has nowhere to write.
            const error = keys.length === 1 ? draft.errorAt(`outputs.${index}`) : field.error;
            return (
              <TextField key={`${index}.${key}`} label={`${TARGETS[target]} ${key}`} code {...field} error={error} />
            );
          });
        })}
      </div>
    </Card>
  );
}
