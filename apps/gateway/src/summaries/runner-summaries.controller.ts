import { Controller, Param, Query } from '@nestjs/common';
import type { RecentQuery, RecentRuns, RunInput, RunnerHealth } from '#libs/contracts';
import { EventLog } from '#libs/event-log';
import { healthStream } from '#libs/health';
import { silenceStream } from '#libs/incidents';
import { inputOf, ReadModels, recentRuns } from '#libs/read-models';
import { gateStream, noSuchRun, readRunner, whyKilled } from '#libs/runs';
import { Route } from '../http/route';

@Controller()
export class RunnerSummariesController {
  constructor(
    private readonly log: EventLog,
    private readonly models: ReadModels,
  ) {}

  @Route('GET /api/v1/runs/recent', {
    role: 'read',
    summary: 'How the last runs of several runners ended',
    query: 'RecentQuery',
    reply: 'RecentRuns',
  })
  async recent(@Query() { runners }: RecentQuery): Promise<RecentRuns> {
    const runs = await recentRuns(this.models, runners.split(','));
    return { items: runs.map(({ run_id, runner, status, queued_at }) => ({ run_id, runner, status, queued_at })) };
  }

  @Route('GET /api/v1/runners/runs/:run_id/input', {
    role: 'read',
    summary: "What a run's trigger gave it",
    reply: 'RunInput',
  })
  async input(@Param('run_id') id: string): Promise<RunInput> {
    const found = await inputOf(this.models, id);
    if (!found) throw noSuchRun(id);
    return found;
  }

  @Route('GET /api/v1/runners/:name/health', {
    role: 'read',
    summary: 'What the last checks found, and what holds it',
    reply: 'RunnerHealth',
  })
  health(@Param('name') given: string): Promise<RunnerHealth> {
    return this.log.query((read) => {
      const { name } = readRunner(read, given.toLowerCase());
      const gate = read(gateStream, name);
      const until = read(silenceStream, name);
      return {
        killed: whyKilled(gate),
        frozen: gate.frozen,
        failures: Object.values(read(healthStream, name).failing).flatMap((layer) => layer?.failures ?? []),
        silenced_until: until !== null && Date.parse(until) > Date.now() ? until : null,
      };
    });
  }
}
