import { Controller, Param } from '@nestjs/common';
import { hasMailProvider } from '#libs/channels';
import type { DeadLetterCounts, Handling } from '#libs/contracts';
import { readDeadQueue } from '#libs/dead-letters';
import { EventLog } from '#libs/event-log';
import { handlingOf } from '#libs/incidents';
import { Route } from '../http/route';

@Controller()
export class HandlingController {
  constructor(private readonly log: EventLog) {}

  @Route('GET /api/v1/incidents/:incident_id/handling', {
    role: 'read',
    summary: 'Who is on call for an incident, its snooze and its runbook entry',
    reply: 'Handling',
  })
  handling(@Param('incident_id') id: string): Promise<Handling> {
    return this.log.query((read) => handlingOf(read, id, hasMailProvider(), new Date()));
  }

  @Route('GET /api/v1/dead-letters/counts', {
    role: 'read',
    summary: 'How many dead letters are open',
    reply: 'DeadLetterCounts',
  })
  async deadLetters(): Promise<DeadLetterCounts> {
    const { depth, draining, alarmed_at } = await this.log.query(readDeadQueue);
    return { depth, draining, alarmed: alarmed_at !== null };
  }
}
