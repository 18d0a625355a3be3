import { Controller, Param, Query } from '@nestjs/common';
import type { PageQuery, Role, Runner, RunnerPage } from '#libs/contracts';
import { EventLog } from '#libs/event-log';
import { pauseRunner, resumeRunner } from '#libs/runs';
import { By, CallerRole, Route, type Paged } from '../http/route';
import { RunnerViews } from './runner-views';

@Controller()
export class RunnersController {
  constructor(
    private readonly log: EventLog,
    private readonly runners: RunnerViews,
  ) {}

  @Route('GET /api/v1/runners', { role: 'read', summary: 'Runners, by name', query: 'PageQuery', reply: 'RunnerPage' })
  list(@Query() query: Paged<PageQuery>, @CallerRole() role: Role): Promise<RunnerPage> {
    return this.runners.page(role, query);
  }

  @Route('GET /api/v1/runners/:name', { role: 'read', summary: 'One runner', reply: 'Runner' })
  get(@Param('name') name: string, @CallerRole() role: Role): Promise<Runner> {
    return this.runners.one(role, name);
  }

  @Route('POST /api/v1/runners/:name/pause', { role: 'operate', summary: "Stop a runner's schedule", reply: 'Runner' })
  async pause(@Param('name') name: string, @By() by: string, @CallerRole() role: Role): Promise<Runner> {
    await this.log.execute(pauseRunner, { runner: name.toLowerCase(), by });
    return this.get(name, role);
  }

  @Route('POST /api/v1/runners/:name/resume', {
    role: 'operate',
    summary: "Start a runner's schedule again",
    reply: 'Runner',
  })
  async resume(@Param('name') name: string, @By() by: string, @CallerRole() role: Role): Promise<Runner> {
    await this.log.execute(resumeRunner, { runner: name.toLowerCase(), by });
    return this.get(name, role);
  }
}
