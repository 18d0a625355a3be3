import { hostname } from 'node:os';
import { Injectable } from '@nestjs/common';
import { gitCommit } from '#libs/commands';
import type { Placement, Read, RunnerDefinition, Settings, Unmet } from '#libs/contracts';
import { Database, EventLog } from '#libs/event-log';
import { randomHex } from '#libs/platform';
import {
  firstUnmet,
  isOpen,
  looksOutside,
  readRevision,
  readSettings,
  runStream,
  type OpenRun,
  type StartAttempt,
} from '#libs/runs';
import { causeAt, type Cause } from './cause';
import { Lookout } from './lookout';
import { persist } from './persist';

/** This executor's bid for a run. It becomes a `Claim` if the log accepts its `start`. */
export interface Offer {
  definition: RunnerDefinition;
  input: unknown;
  cause: Cause | undefined;
  start: StartAttempt;
  traceparent: string;
}

/** Gathers what the decision to start a run needs: its revision, its input, and what is seen outside the log. */
@Injectable()
export class Offers {
  private readonly executor = `${hostname()}:${process.pid}:${randomHex(3)}`;
  /** Each offer signs with its own number, so two messages for one run never both think that they won it. */
  private made = 0;

  constructor(
    private readonly database: Database,
    private readonly log: EventLog,
    private readonly lookout: Lookout,
  ) {}

  /** Undefined for a run that is in another phase or place, or that must wait for its own turn. */
  async make(runId: string, phase: 'ready' | 'waiting', placement: Placement): Promise<Offer | undefined> {
    const found = await persist(() => this.log.query((read) => standingOf(read, runId, phase, placement)));
    if (!found) return undefined;
    const { definition, logged, installationBudget } = found;
    const { event_position } = found.run;
    const cause =
      event_position === undefined ? undefined : await persist(() => causeAt(this.database, event_position));
    // An event says that it is time. Only where the runbook names no input is it the input too.
    const isInput = found.run.trigger === 'event' && definition.input === undefined;
    const run = isInput ? { ...found.run, input: cause?.event.data } : found.run;
    const { cwd } = definition;
    const promptVersion = definition.prompt_version ?? (cwd && (await gitCommit(cwd))) ?? String(run.revision);
    // Only its own turn shows whether such a run may start.
    if (phase === 'waiting' && looksOutside(definition)) return undefined;
    const seen = looksOutside(definition)
      ? await this.lookout.look({ runId, run, definition, promptVersion, logged })
      : undefined;
    const executor = `${this.executor}:${++this.made}`;
    const start = {
      run_id: runId,
      executor,
      prompt_version: promptVersion,
      sightings: seen?.sightings,
      installationBudget,
    };
    return { definition, input: seen ? seen.input : run.input, cause, start, traceparent: run.traceparent };
  }
}

interface Standing {
  run: OpenRun;
  definition: RunnerDefinition;
  installationBudget: Settings['budget'];
  logged: Unmet | undefined;
}

function standingOf(
  read: Read,
  runId: string,
  phase: OpenRun['phase'],
  { pool, lane }: Placement,
): Standing | undefined {
  const run = read(runStream, runId);
  if (!isOpen(run) || run.phase !== phase || run.pool !== pool || run.lane !== lane) return undefined;
  const definition = readRevision(read, run);
  const installationBudget = readSettings(read).budget;
  // The flag is about to be looked at, so what was last seen of it does not count.
  const logged = firstUnmet(read, run, definition, { installationBudget, sightings: { flag: false } }, new Date());
  return { run, definition, installationBudget, logged };
}
