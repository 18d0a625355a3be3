import { Controller, Query } from '@nestjs/common';
import type { ComingSlots, ScheduleQuery } from '#libs/contracts';
import { nextSlot, parseSchedule } from '#libs/runs';
import { Faulty } from '../http/problem.filter';
import { Route } from '../http/route';

@Controller()
export class ScheduleController {
  @Route('GET /api/v1/schedule', {
    role: 'read',
    summary: 'The coming slots of a schedule that need not be saved',
    query: 'ScheduleQuery',
    reply: 'ComingSlots',
  })
  async slots(@Query() { cron, timezone = 'UTC', count = 5 }: ScheduleQuery): Promise<ComingSlots> {
    // Checked as a runbook, it is read and refused just as it will be when it is saved.
    const { checkDocument } = await import('#libs/manifest');
    const checked = checkDocument({ runner: 'draft', builtin: 'noop', schedule: cron, timezone }, undefined);
    if (checked.kind !== 'runner') throw new Faulty(checked.kind === 'faulty' ? checked.faults : []);
    const schedule = parseSchedule(checked.definition.schedule ?? cron, checked.definition.timezone);
    let after = Date.now();
    return { slots: Array.from({ length: count }, () => new Date((after = nextSlot(schedule, after))).toISOString()) };
  }
}
