import { INSTALLATION, type Change, type Read, type Settings } from '#libs/contracts';
import { applyDefinitions, readSettings, runbookStream, type Apply } from '#libs/runs';

type Planned = Omit<Change, 'diff'> & { before?: object; after?: object };

/** What an apply would change, and the settings that it would leave in force. */
export function planOf(read: Read, command: Apply, now: Date): { changes: Planned[]; settings: Settings } {
  const events = applyDefinitions(read, command, now);
  const saved = new Set(events.flatMap((event) => (event.type === 'runner.saved' ? event.subject : [])));
  const current = readSettings(read);
  const settings = events.find((event) => event.type === 'settings.saved')?.data.settings ?? current;

  const changes: Planned[] = [];
  if (command.settings) {
    const action = settings === current ? 'unchanged' : Object.keys(current).length === 0 ? 'created' : 'updated';
    const before = action === 'created' ? undefined : current;
    changes.push({ kind: 'settings', name: INSTALLATION, action, revision: null, before, after: settings });
  }
  for (const { definition: after } of command.runners) {
    const name = after.runner;
    const runbook = read(runbookStream, name);
    const before = runbook && !runbook.removed ? runbook.definition : undefined;
    const action = !saved.has(name) ? 'unchanged' : before ? 'updated' : 'created';
    changes.push({
      kind: 'runner',
      name,
      action,
      revision: (runbook?.revision ?? 0) + (saved.has(name) ? 1 : 0),
      before,
      after,
    });
  }
  for (const name of command.remove) {
    changes.push({
      kind: 'runner',
      name,
      action: 'removed',
      revision: null,
      before: read(runbookStream, name)?.definition,
    });
  }
  return { changes, settings };
}

export async function describeChanges(planned: Planned[]): Promise<Change[]> {
  const [{ structuredPatch }, { stringify }] = await Promise.all([import('diff'), import('yaml')]);
  const yaml = (value: object | undefined): string => (value ? stringify(value, { lineWidth: 0 }) : '');
  return planned.map(({ before, after, ...change }) => {
    if (change.action === 'unchanged') return { ...change, diff: '' };
    const patch = structuredPatch('', '', yaml(before), yaml(after), '', '', { context: 1, maxEditLength: 2000 });
    return { ...change, diff: patch?.hunks.flatMap((hunk) => hunk.lines).join('\n') ?? ' (too many changes to show)' };
  });
}
