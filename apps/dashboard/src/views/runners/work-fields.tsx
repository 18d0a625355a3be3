import { useState, type ReactElement } from 'react';
import { BUILTIN_LABELS, type PublishedSkill } from '#libs/contracts';
import { useList } from '../../api/queries';
import { SelectField, TextField } from '../../ui/fields';
import { Card } from '../../ui/page';
import { JSON_VALUE, LIST, NUMBER } from '../forms/draft';
import type { Draft } from '../forms/use-draft';
import { keysRefused, type Kind } from './work-keys';

const KINDS: Record<Kind, string> = {
  entrypoint: 'A command',
  skill: 'A skill',
  builtin: 'A built-in',
  external: 'An external job that pings',
};

const FIRST_VALUES = { entrypoint: '', skill: '', builtin: 'noop', external: true };

export function WorkFields({ draft }: { draft: Draft }): ReactElement {
  const [opened] = useState(draft.body);
  const [kind, setKind] = useState(() => (Object.keys(KINDS) as Kind[]).find((key) => key in opened) ?? 'entrypoint');
  const skills =
    useList<PublishedSkill>('/skills', { follows: ['skill'], whole: true, enabled: kind === 'skill' }).data ?? [];
  const versions = Object.fromEntries(
    skills.map(({ name, version }) => [`${name}@${version}`, `${name}, version ${version}`]),
  );
  const change = (next: Kind): void => {
    draft.setAside(keysRefused(next, opened), { [next]: FIRST_VALUES[next] });
    setKind(next);
  };
  const folder = (): ReactElement => (
    <TextField label="Working folder" code placeholder="/srv/jobs" hint="On the executors." {...draft.text('cwd')} />
  );
  return (
    <Card title="Work">
      <div className="columns narrow">
        <SelectField label="It runs" options={KINDS} value={kind} onChange={change} />
        <TextField label="Role" hint="A category, such as analyst. It may set the model." {...draft.text('role')} />
      </div>
      {kind === 'entrypoint' && (
        <>
          <TextField label="Command" code rows={2} {...draft.text('entrypoint')} />
          <div className="columns narrow">
            {folder()}
            <TextField
              label="Metered providers"
              code
              placeholder="anthropic, openai"
              hint="Its calls to these count against its budgets."
              {...draft.text('meter', LIST)}
            />
          </div>
        </>
      )}
      {kind === 'skill' && (
        <div className="columns narrow">
          <SelectField<string>
            label="Skill"
            options={{ '': 'Choose one', ...versions }}
            hint={
              <>
                <code>midwatch apply</code> publishes a skill.
              </>
            }
            {...draft.text('skill')}
          />
          <TextField
            label="Model"
            code
            placeholder="anthropic/…"
            hint="Default: its role's, else Claude Sonnet."
            {...draft.text('model')}
          />
          {folder()}
        </div>
      )}
      {kind === 'builtin' && (
        <>
          <SelectField<string> label="Built-in" options={BUILTIN_LABELS} {...draft.text('builtin')} />
          <TextField label="Its settings" code rows={4} hint="As JSON." {...draft.text('with', JSON_VALUE)} />
        </>
      )}
      {kind === 'external' && (
        <div className="columns narrow">
          <TextField
            label="Period"
            placeholder="1d"
            hint="The most time between pings, if it has no schedule."
            {...draft.text('period', NUMBER)}
          />
          <TextField label="Grace" placeholder="1h" hint="How late a ping may be." {...draft.text('grace', NUMBER)} />
        </div>
      )}
    </Card>
  );
}
