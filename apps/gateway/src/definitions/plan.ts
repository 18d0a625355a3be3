import { INSTALLATION, type Change, type Read, type Settings } from '#libs/contracts';
import { monitorFileStream, monitorWarnings, revocationWarnings } from '#libs/monitors';
import { readSettings } from '#libs/runs';
import { decideApply, savedAs, type ApplyAll, type SubjectKind } from './decide';
import { loadDiff } from './diff';
import { listed } from './warnings';

type Planned = Omit<Change, 'diff'> & { before?: object; after?: object };

export interface Plan {
  changes: Planned[];
  /** The settings that it would leave in force. */
  settings: Settings;
  warnings: string[];
}

/** What an apply would change. */
export function planOf(read: Read, command: ApplyAll, now: Date): Plan {
  const { events, settings, runners, skills } = decideApply(read, command, now);
  const saves = events.filter((event) => event.type === 'runner.saved' || event.type === 'monitor.saved');
  const revisions = new Map(saves.map(({ subject, data }) => [subject, data.revision]));
  const published = new Set(events.flatMap((event) => (event.type === 'skill.published' ? event.data.hash : [])));
  const overwritten: string[] = [];

  const saved = (kind: SubjectKind, name: string, after: object, file: string | null): Planned => {
    const before = savedAs(read, kind, name);
    const revision = revisions.get(name);
    if (before?.file === null && file !== null) overwritten.push(name);
    const action = revision === undefined ? 'unchanged' : before ? 'updated' : 'created';
    return { kind, name, action, revision: revision ?? before?.revision ?? null, before: before?.definition, after };
  };
  const removed = (kind: SubjectKind, name: string): Planned => {
    return { kind, name, action: 'removed', revision: null, before: savedAs(read, kind, name)?.definition };
  };

  const changes: Planned[] = [
    ...(command.settings ? [settingsChange(readSettings(read), settings)] : []),
    ...skills.map(({ name, version, hash }): Planned => {
      const action = !published.has(hash) ? 'unchanged' : version === 1 ? 'created' : 'updated';
      return { kind: 'skill', name, action, revision: version };
    }),
    ...runners.map(({ definition, file }) => saved('runner', definition.runner, definition, file)),
    ...command.monitors.map(({ definition, file }) => saved('monitor', definition.monitor, definition, file)),
    ...command.remove.map((name) => removed('runner', name)),
    ...command.removeMonitors.map((name) => removed('monitor', name)),
  ];

  const frozen = new Map(events.flatMap((event) => (event.type === 'monitor.saved' ? [[event.subject, event]] : [])));
  const monitors = command.monitors.map(({ definition: { monitor } }) => {
    const data = frozen.get(monitor)?.data;
    return data ? { ...data, paused: false, removed: false } : read(monitorFileStream, monitor);
  });
  const warnings = [...revocationWarnings(read, monitors), ...monitorWarnings(monitors)];
  if (overwritten.length > 0) {
    warnings.push(`A file replaces what was last saved through the API for ${listed(overwritten)}.`);
  }
  return { changes, settings, warnings };
}

function settingsChange(current: Settings, after: Settings): Planned {
  const action = after === current ? 'unchanged' : Object.keys(current).length === 0 ? 'created' : 'updated';
  const before = action === 'created' ? undefined : current;
  return { kind: 'settings', name: INSTALLATION, action, revision: null, before, after };
}

export async function describeChanges(planned: Planned[]): Promise<Change[]> {
  const diff = await loadDiff();
  return planned.map(({ before, after, ...change }) => ({
    ...change,
    diff: change.action === 'unchanged' ? '' : diff(before, after),
  }));
}
