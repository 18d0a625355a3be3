import { Controller, Query } from '@nestjs/common';
import type { PageQuery, SkillPage } from '#libs/contracts';
import { listSkills, ReadModels } from '#libs/read-models';
import { Route, type Paged } from '../http/route';

@Controller()
export class SkillsController {
  constructor(private readonly models: ReadModels) {}

  @Route('GET /api/v1/skills', {
    role: 'read',
    summary: 'Every published version of every skill, newest first',
    query: 'PageQuery',
    reply: 'SkillPage',
  })
  list(@Query() query: Paged<PageQuery>): Promise<SkillPage> {
    return listSkills(this.models, query);
  }
}
