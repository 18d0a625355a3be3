import { useState, type ReactElement } from 'react';
import type { EntryRequest, RunbookEntry } from '#libs/contracts';
import { path, request } from '../../api/request';
import { useCan } from '../../api/session';
import { TextField } from '../../ui/fields';
import { Card } from '../../ui/page';
import { SmallForm } from '../../ui/small-form';
import { State } from '../../ui/state';

export function Entry({ entry }: { entry: RunbookEntry }): ReactElement {
  const { incident_id, check, fix, prevention } = entry;
  // Only what was typed is sent, so that another person's edit of the other field stands.
  const [typed, setTyped] = useState<EntryRequest>({});
  const field = (key: keyof EntryRequest, label: string, hint: string): ReactElement => (
    <TextField
      label={label}
      hint={hint}
      rows={2}
      value={typed[key] ?? entry[key] ?? ''}
      onChange={(text) => setTyped({ ...typed, [key]: text })}
    />
  );
  return (
    <Card
      title="Runbook entry"
      actions={fix && prevention ? <State is="done">complete</State> : <State is="pending">to finish</State>}
    >
      <p>
        <span className="faint">Check first:</span> <code>{check}</code>
      </p>
      {useCan('operate') ? (
        <SmallForm
          submit="Save the entry"
          does={() => request('POST', path`/incidents/${incident_id}/entry`, { body: typed })}
          done="Saved."
          then={() => setTyped((now) => (now === typed ? {} : now))}
        >
          {field('fix', 'Fix', 'What mended it. The next page of this kind quotes it.')}
          {field('prevention', 'Prevention', 'What keeps it from happening again.')}
        </SmallForm>
      ) : (
        Object.entries({ Fix: fix, Prevention: prevention }).map(([name, text]) => (
          <p key={name} className="lines">
            <span className="faint">{name}:</span> {text ?? 'not written yet'}
          </p>
        ))
      )}
    </Card>
  );
}
