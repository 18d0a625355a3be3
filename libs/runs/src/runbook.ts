import { NO_IDS, type Read, type RunnerDefinition, type StreamKind } from '#libs/contracts';

/** A runner's current definition. It is apart from the runner's own stream, which moves with every run. */
export interface Runbook {
  revision: number;
  definition: RunnerDefinition;
  file: string | null;
  removed: boolean;
  /** It came from an archive, and nobody has resumed or saved it since. None of its checks is made. */
  imported?: true;
}

const TYPES = new Set(['runner.saved', 'runner.removed', 'runner.resumed']);

export const runbookStream: StreamKind<Runbook | null> = {
  name: 'runbook',
  initial: null,
  idsOf: (event) => (TYPES.has(event.type) ? [event.subject] : NO_IDS),
  evolve(state, event) {
    if (event.type === 'runner.resumed') return state && { ...state, imported: event.imported };
    if (event.type !== 'runner.saved') return state && { ...state, removed: true };
    const { revision, definition, file } = event.data;
    return { revision, definition, file, removed: false, imported: event.imported };
  },
};

/** A frozen definition. A run uses the one that it was admitted under, whatever is saved later. */
export const revisionStream: StreamKind<RunnerDefinition | null> = {
  name: 'revision',
  initial: null,
  idsOf: (event) => (event.type === 'runner.saved' ? [`${event.subject}/${event.data.revision}`] : NO_IDS),
  evolve: (state, event) => (event.type === 'runner.saved' ? event.data.definition : state),
};

export function readRevision(read: Read, { runner, revision }: { runner: string; revision: number }): RunnerDefinition {
  const definition = read(revisionStream, `${runner}/${revision}`);
  if (!definition) throw new Error(`Revision ${revision} of ${runner} has no snapshot. Run \`midwatch replay\`.`);
  return definition;
}
