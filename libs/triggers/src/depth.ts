// How far below its root an event would start a run.
import {
  INSTALLATION,
  NO_IDS,
  OWN_EVENT_PREFIXES,
  type Fact,
  type LoggedEvent,
  type Read,
  type StreamKind,
} from '#libs/contracts';
import { runStream } from '#libs/runs';

/** The depth of each runner's deepest run that an event started. */
type Depths = [runner: string, depth: number][];

const traceIdOf = ({ traceparent }: Fact): string => traceparent.slice(3, 35);

/** By trace. Notices and the steps of a dead letter name no run, but they carry the trace of the one that caused them. */
export const lineageStream: StreamKind<Depths> = {
  name: 'lineage',
  initial: [],
  idsOf: (event) => (event.type === 'event.matched' ? [traceIdOf(event)] : NO_IDS),
  evolve(before, event) {
    if (event.type !== 'event.matched') return before;
    const depths = new Map(before);
    for (const { runner } of event.data.runs) depths.set(runner, Math.max(depths.get(runner) ?? 0, event.data.depth));
    return [...depths];
  },
};

export function isRunId(id: unknown): id is string {
  return typeof id === 'string' && /^run_\w{1,64}$/.test(id);
}

interface Naming {
  run_id?: unknown;
  seen?: { run_id?: unknown } | null;
  incident?: { run_id?: unknown } | null;
}

/** Undefined for an event of a dry run. A job that publishes its own `run_id` stays within its depth count too. */
export function depthBelow(read: Read, event: LoggedEvent): number | undefined {
  const { run_id, seen, incident } = event.data as Naming;
  const cause = [run_id, seen?.run_id].find(isRunId);
  // An incident's own run need not be the one behind this event.
  const id = cause ?? incident?.run_id;
  const run = isRunId(id) ? read(runStream, id) : undefined;
  if (run?.dry_run) return undefined;
  const named = run && run.phase !== 'absent' ? (run.depth ?? 0) + 1 : 0;
  return cause === undefined ? Math.max(named, depthByTrace(read, event)) : named;
}

/** Only its subject's runs count: one trace may hold many notices, and their listeners are not below one another. */
function depthByTrace(read: Read, event: LoggedEvent): number {
  // Another system may send any number of unrelated events in one trace.
  if (!OWN_EVENT_PREFIXES.includes(event.type.split('.')[0] as string)) return 0;
  const causes = read(lineageStream, traceIdOf(event)).filter(([runner]) =>
    [runner, INSTALLATION].includes(event.subject),
  );
  return Math.max(0, ...causes.map(([, depth]) => depth + 1));
}
