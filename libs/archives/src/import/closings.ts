// The events that end whatever was under way at the export, so that no imported stream is left with a timer.
import { INSTALLATION, type Layer, type NewEvent, type Read, type StreamKind, type Track } from '#libs/contracts';
import { deadLetterStream, discardLetter, isOpenLetter } from '#libs/dead-letters';
import { healthStream } from '#libs/health';
import { batchStream, incidentStream, isPending, noticeStream, troubleStream } from '#libs/incidents';
import { monitorFileStream, monitorStream, pauseMonitor } from '#libs/monitors';
import { outputStream } from '#libs/outputs';
import { passDeadlines, watchStream } from '#libs/pings';
import { delayStream, isOpen, runStream, runnerStream, stopRun } from '#libs/runs';

const BY = 'import';
const UNFINISHED = 'it was unfinished when the archive was made';

export interface Closing {
  kind: StreamKind<unknown>;
  /** SQL that passes over streams with nothing to close, for a kind that has very many. */
  only?: string;
  /** Another kind that it reads, under the same id. */
  alsoReads?: StreamKind<unknown>;
  close(read: Read, id: string, now: Date): NewEvent[];
}

const HAS_TIMER = 'due_at is not null';

function closeRunner(read: Read, runner: string): NewEvent[] {
  if (read(runnerStream, runner).status !== 'active') return [];
  return [{ type: 'runner.paused', subject: runner, data: { runner, by: BY } }];
}

/** It may have ended since, where it ran, so one that was running is lost. All of a line end, so none is linked anew. */
function closeRun(read: Read, run_id: string): NewEvent[] {
  const run = read(runStream, run_id);
  if (!isOpen(run)) return [];
  return stopRun(run_id, { ...run, phase: 'ready' }, UNFINISHED).map((event) =>
    event.type === 'runner.completed' && run.phase === 'running'
      ? { ...event, data: { ...event.data, status: 'lost' } }
      : event,
  );
}

function closeDelay(read: Read, run_id: string): NewEvent[] {
  const run = read(runStream, run_id);
  if (run.phase === 'absent' || read(delayStream, run_id) === null) return [];
  return [{ type: 'run.delay_ended', subject: run.runner, data: { run_id, runner: run.runner } }];
}

/** Its outages end too: one that stayed open would keep a failure after `resume` from opening an incident. */
function closeMonitor(read: Read, monitor: string, now: Date): NewEvent[] {
  const { status, known } = read(monitorStream, monitor);
  if (status === 'absent') return [];
  const ended_at = now.toISOString();
  const resolutions = known
    .filter(({ resolved }) => !resolved)
    .map(({ outage }): NewEvent => ({
      type: 'outage.resolved',
      subject: monitor,
      data: { monitor, outage, ended_at },
    }));
  return [...resolutions, ...pauseMonitor(read, { monitor, by: BY }, now)];
}

function closeOutput(read: Read, output_id: string): NewEvent[] {
  const output = read(outputStream, output_id);
  if (!output?.due_at || !output.origin) return [];
  const { run_id, runner } = output.origin;
  const { target, title } = output.summary;
  const data = { output_id, run_id, runner, target, title, status: 'uncertain', reason: UNFINISHED } as const;
  return [{ type: 'output.failed', subject: runner, data }];
}

function closeLetter(read: Read, dead_letter_id: string): NewEvent[] {
  const letter = read(deadLetterStream, dead_letter_id);
  return letter && isOpenLetter(letter) ? discardLetter(read, { dead_letter_id, by: BY }) : [];
}

function closeHealth(read: Read, runner: string): NewEvent[] {
  return Object.entries(read(healthStream, runner).failing)
    .filter(([, failure]) => failure !== undefined)
    .map(([layer]) => ({ type: 'check.passed', subject: runner, data: { runner, layer: layer as Layer } }));
}

function closeIncident(read: Read, id: string, now: Date): NewEvent[] {
  const state = read(incidentStream, id);
  if (!state) return [];
  const wasResolved = state.incident.status === 'resolved';
  if (wasResolved && state.paging.closed && state.paging.due_at === null) return [];
  const { subject } = state.incident;
  const resolved_at = state.incident.resolved_at ?? now.toISOString();
  const incident = { ...state.incident, status: 'resolved', resolved_at } as const;
  const paging = { ...state.paging, turn: null, held_by: null, closed: true, due_at: null };
  const announced: NewEvent = { type: 'incident.announced', subject, data: { incident, paging } };
  if (wasResolved) return [announced];
  return [{ type: 'incident.resolved', subject, data: { incident, how: 'its import as history' } }, announced];
}

function closeTrouble(read: Read, subject: string): NewEvent[] {
  const { cause, streak, classes: tracks, recheck } = read(troubleStream, subject);
  const classes = Object.entries(tracks).flatMap(([track, { live }]) => (live ? (track as Track) : []));
  const events: NewEvent[] = recheck?.due_at ? [{ type: 'incident.rechecked', subject, data: {} }] : [];
  if (classes.length > 0) events.push({ type: 'incident.cleared', subject, data: { cause, streak, classes } });
  return events;
}

function dropped(subject: string, notice_id: string): NewEvent[] {
  return [{ type: 'notice.dropped', subject, data: { notice_id, reason: UNFINISHED } }];
}

function closeNotice(read: Read, id: string): NewEvent[] {
  const notice = read(noticeStream, id);
  return isPending(notice) ? dropped(notice.subject, id) : [];
}

/** In this order, since closing one kind can set a timer of a later one. */
export const CLOSINGS: Closing[] = [
  { kind: runnerStream, close: closeRunner },
  { kind: runStream, only: `not starts_with(snapshot, '{"phase":"ended"')`, close: closeRun },
  { kind: delayStream, only: HAS_TIMER, alsoReads: runStream, close: closeDelay },
  { kind: watchStream, only: HAS_TIMER, close: (read, runner, now) => passDeadlines(read, { runner }, now) },
  { kind: monitorStream, alsoReads: monitorFileStream, close: closeMonitor },
  { kind: outputStream, only: HAS_TIMER, close: closeOutput },
  { kind: deadLetterStream, close: closeLetter },
  { kind: healthStream, only: HAS_TIMER, close: closeHealth },
  { kind: incidentStream, close: closeIncident },
  { kind: troubleStream, close: closeTrouble },
  { kind: noticeStream, only: HAS_TIMER, close: closeNotice },
  {
    kind: batchStream,
    only: HAS_TIMER,
    close: (read, id) => (read(batchStream, id)?.send_at ? dropped(INSTALLATION, id) : []),
  },
];
