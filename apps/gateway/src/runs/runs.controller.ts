import { Body, Controller, Param, Query } from '@nestjs/common';
import {
  INSTALLATION,
  NAME,
  type OutputQuery,
  type RatingRequest,
  type Run,
  type RunOutput,
  type RunPage,
  type RunsQuery,
} from '#libs/contracts';
import { Database, EventLog, leaseOf } from '#libs/event-log';
import { rateRun } from '#libs/outputs';
import { ReadModels } from '#libs/read-models';
import { readOutput } from '#libs/run-output';
import { cancelRun, noSuchRun, noSuchRunner, runStream, runbookStream } from '#libs/runs';
import { expiryStream } from '#libs/storage';
import { By, Route, type Paged } from '../http/route';

@Controller()
export class RunsController {
  constructor(
    private readonly database: Database,
    private readonly log: EventLog,
    private readonly models: ReadModels,
  ) {}

  @Route('GET /api/v1/runs', { role: 'read', summary: 'Runs, newest first', query: 'RunsQuery', reply: 'RunPage' })
  async list(@Query() query: Paged<RunsQuery>): Promise<RunPage> {
    const runner = query.runner?.toLowerCase();
    // A runner that was removed still has its history.
    if (runner !== undefined && !(NAME.test(runner) && (await this.log.query((read) => read(runbookStream, runner)))))
      throw noSuchRunner(runner);
    return this.models.runs(runner, query);
  }

  @Route('GET /api/v1/runners/runs/:run_id', { role: 'read', summary: 'One run', reply: 'Run' })
  async get(@Param('run_id') id: string): Promise<Run> {
    const run = await this.models.run(id);
    if (!run) throw noSuchRun(id);
    const live = run.status === 'running' ? (await leaseOf(this.database, runStream, id))?.progress : undefined;
    if (!live) return run;
    const { damage, heartbeat, ...totals } = live;
    return { ...run, ...totals, error: damage ?? run.error, heartbeat: heartbeat ?? undefined };
  }

  @Route('GET /api/v1/runners/runs/:run_id/output', {
    role: 'read',
    summary: 'What a run printed',
    query: 'OutputQuery',
    reply: 'RunOutput',
  })
  async output(@Param('run_id') id: string, @Query() { cursor }: OutputQuery): Promise<RunOutput> {
    // Asked first: the output of a run that has ended is all stored.
    const { phase } = await this.log.query((read) => read(runStream, id));
    if (phase === 'absent') throw noSuchRun(id);
    const output = await readOutput(this.database, id, cursor);
    const isBlank = phase === 'ended' && cursor === undefined && output.text === '';
    const text = isBlank ? await this.expiryNote(id) : output.text;
    return { ...output, text, ended: phase === 'ended' && !output.more };
  }

  /** Output that was deleted must not pass for a run that printed nothing. */
  private async expiryNote(id: string): Promise<string> {
    const expiry = await this.log.query((read) => read(expiryStream, INSTALLATION));
    if (!expiry || ((await this.get(id)).ended_at ?? expiry.until) >= expiry.until) return '';
    return `[midwatch: retention has deleted the output of runs that ended before ${expiry.until}]\n`;
  }

  @Route('POST /api/v1/runners/runs/:run_id/cancel', {
    role: 'operate',
    summary: 'Stop a run; a running one ends a little later',
    reply: 'Run',
  })
  async cancel(@Param('run_id') run_id: string, @By() by: string): Promise<Run> {
    await this.log.execute(cancelRun, { run_id, by });
    return this.get(run_id);
  }

  @Route('PUT /api/v1/runners/runs/:run_id/rating', {
    role: 'operate',
    summary: 'Rate a run up or down',
    body: 'RatingRequest',
    reply: 'Run',
  })
  async rate(@Param('run_id') run_id: string, @Body() { rating }: RatingRequest, @By() by: string): Promise<Run> {
    await this.log.execute(rateRun, { run_id, rating, by });
    return this.get(run_id);
  }
}
