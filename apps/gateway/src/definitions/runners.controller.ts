import { Controller, Param, Query } from '@nestjs/common';
import type { PageQuery, Runner, RunnerPage } from '#libs/contracts';
import { EventLog } from '#libs/event-log';
import { ReadModels } from '#libs/read-models';
import { noSuchRunner, pauseRunner, resumeRunner } from '#libs/runs';
import { By, Route, type Paged } from '../http/route';

@Controller()
export class RunnersController {
  constructor(
    private readonly log: EventLog,
    private readonly models: ReadModels,
  ) {}

  @Route('GET /api/v1/runners', { role: 'read', summary: 'Runners, by name', query: 'PageQuery', reply: 'RunnerPage' })
  list(@Query() query: Paged<PageQuery>): Promise<RunnerPage> {
    return this.models.runners(query);
  }

  @Route('GET /api/v1/runners/:name', { role: 'read', summary: 'One runner', reply: 'Runner' })
  async get(@Param('name') name: string): Promise<Runner> {
    const runner = await this.models.runner(name.toLowerCase());
    if (!runner) throw noSuchRunner(name);
    return runner;
  }

  @Route('POST /api/v1/runners/:name/pause', { role: 'operate', summary: "Stop a runner's schedule", reply: 'Runner' })
  async pause(@Param('name') name: string, @By() by: string): Promise<Runner> {
    await this.log.execute(pauseRunner, { runner: name.toLowerCase(), by });
    return this.get(name);
  }

  @Route('POST /api/v1/runners/:name/resume', {
    role: 'operate',
    summary: "Start a runner's schedule again",
    reply: 'Runner',
  })
  async resume(@Param('name') name: string, @By() by: string): Promise<Runner> {
    await this.log.execute(resumeRunner, { runner: name.toLowerCase(), by });
    return this.get(name);
  }
}
