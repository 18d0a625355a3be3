import { Controller } from '@nestjs/common';
import type { SpendReport } from '#libs/contracts';
import { EventLog } from '#libs/event-log';
import { ReadModels } from '#libs/read-models';
import { spendReport } from '#libs/runs';
import { Route } from '../http/route';

@Controller()
export class SpendController {
  constructor(
    private readonly log: EventLog,
    private readonly models: ReadModels,
  ) {}

  @Route('GET /api/v1/spend', {
    role: 'read',
    summary: "Today's and this month's spend against the budgets, in all and for each runner",
    reply: 'SpendReport',
  })
  async spend(): Promise<SpendReport> {
    const definitions = (await this.models.runners()).items.map(({ definition }) => definition);
    return this.log.query((read) => spendReport(read, definitions, new Date()));
  }
}
