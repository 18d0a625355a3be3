import { Body, Controller } from '@nestjs/common';
import type { Applied, ApplyRequest } from '#libs/contracts';
import { By, Route } from '../http/route';
import { Applier } from './applier';

@Controller()
export class ApplyController {
  constructor(private readonly applier: Applier) {}

  @Route('POST /api/v1/apply', {
    role: 'admin',
    summary: 'Save runbooks and settings, all or nothing',
    body: 'ApplyRequest',
    reply: 'Applied',
  })
  apply(@Body() request: ApplyRequest, @By() by: string): Promise<Applied> {
    return this.applier.apply(request, by);
  }
}
