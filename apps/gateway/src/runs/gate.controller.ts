import { Body, Controller, Param } from '@nestjs/common';
import type { Decide, KillRequest, Runner } from '#libs/contracts';
import { EventLog } from '#libs/event-log';
import { killRunner, reviveRunner, unfreezeRunner, type Switch } from '#libs/runs';
import { RunnerViews } from '../definitions/runner-views';
import { By, Route } from '../http/route';

@Controller()
export class GateController {
  constructor(
    private readonly log: EventLog,
    private readonly runners: RunnerViews,
  ) {}

  @Route('POST /api/v1/runners/:name/kill', {
    role: 'operate',
    summary: "Stop a runner's runs, refuse new ones, and page",
    body: 'KillRequest',
    reply: 'Runner',
  })
  kill(@Param('name') name: string, @Body() { reason }: KillRequest, @By() by: string): Promise<Runner> {
    return this.turn(killRunner, { runner: name.toLowerCase(), by, reason });
  }

  @Route('POST /api/v1/runners/:name/revive', { role: 'operate', summary: 'Undo a kill', reply: 'Runner' })
  revive(@Param('name') name: string, @By() by: string): Promise<Runner> {
    return this.turn(reviveRunner, { runner: name.toLowerCase(), by });
  }

  @Route('POST /api/v1/runners/:name/unfreeze', {
    role: 'operate',
    summary: 'Let a runner run again after a state error',
    reply: 'Runner',
  })
  unfreeze(@Param('name') name: string, @By() by: string): Promise<Runner> {
    return this.turn(unfreezeRunner, { runner: name.toLowerCase(), by });
  }

  private async turn<Command extends Switch>(decide: Decide<Command>, command: Command): Promise<Runner> {
    await this.log.execute(decide, command);
    return this.runners.one('operate', command.runner);
  }
}
