import { Body, Controller, Param } from '@nestjs/common';
import type { Decide, Output, Read, ReviewedOutputs, ReviewRequest } from '#libs/contracts';
import { EventLog } from '#libs/event-log';
import { approveOutputs, readOutput, rejectOutputs, retryOutputs, type Review } from '#libs/outputs';
import { By, Route } from '../http/route';
import { showing } from './outputs.controller';

const ONE = { role: 'operate', reply: 'Output' } as const;
const MANY = { role: 'operate', body: 'ReviewRequest', reply: 'ReviewedOutputs' } as const;

@Controller()
export class ReviewController {
  constructor(private readonly log: EventLog) {}

  @Route('POST /api/v1/outputs/:output_id/approve', { ...ONE, summary: 'Apply a held output' })
  approve(@Param('output_id') id: string, @By() by: string): Promise<Output> {
    return this.one(approveOutputs, id, by);
  }

  @Route('POST /api/v1/outputs/:output_id/reject', {
    ...ONE,
    summary: 'Reject a held output, or give up on a failed or uncertain one',
  })
  reject(@Param('output_id') id: string, @By() by: string): Promise<Output> {
    return this.one(rejectOutputs, id, by);
  }

  @Route('POST /api/v1/outputs/:output_id/retry', { ...ONE, summary: 'Send a failed or uncertain output again' })
  retry(@Param('output_id') id: string, @By() by: string): Promise<Output> {
    return this.one(retryOutputs, id, by);
  }

  @Route('POST /api/v1/outputs/approve', { ...MANY, summary: 'Approve several outputs: all of them, or none' })
  approveMany(@Body() { output_ids }: ReviewRequest, @By() by: string): Promise<ReviewedOutputs> {
    return this.many(approveOutputs, output_ids, by);
  }

  @Route('POST /api/v1/outputs/reject', { ...MANY, summary: 'Reject several outputs: all of them, or none' })
  rejectMany(@Body() { output_ids }: ReviewRequest, @By() by: string): Promise<ReviewedOutputs> {
    return this.many(rejectOutputs, output_ids, by);
  }

  @Route('POST /api/v1/outputs/retry', { ...MANY, summary: 'Send several outputs again: all of them, or none' })
  retryMany(@Body() { output_ids }: ReviewRequest, @By() by: string): Promise<ReviewedOutputs> {
    return this.many(retryOutputs, output_ids, by);
  }

  private one(decide: Decide<Review>, id: string, by: string): Promise<Output> {
    return this.log.execute(decide, { output_ids: [id], by }, { reply: showing(id) });
  }

  private many(decide: Decide<Review>, output_ids: string[], by: string): Promise<ReviewedOutputs> {
    const reply = (read: Read): ReviewedOutputs => output_ids.map((id) => readOutput(read, id).summary);
    return this.log.execute(decide, { output_ids, by }, { reply });
  }
}
