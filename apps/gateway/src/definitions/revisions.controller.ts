import { Controller, Param, Query } from '@nestjs/common';
import { NAME, type PageQuery, type RevisionPage } from '#libs/contracts';
import { listRevisions, ReadModels, type Paging } from '#libs/read-models';
import { Route, type Paged } from '../http/route';
import type { SubjectKind } from './decide';
import { loadDiff } from './diff';
import { noSuch } from './edits.controller';

const LIST = { role: 'read', query: 'PageQuery', reply: 'RevisionPage' } as const;

/** Each revision is diffed, and may be as large as a document. */
const MOST_ON_A_PAGE = 50;

@Controller()
export class RevisionsController {
  constructor(private readonly models: ReadModels) {}

  @Route('GET /api/v1/runners/:name/revisions', { ...LIST, summary: "A runner's revisions with diffs, newest first" })
  ofRunner(@Param('name') name: string, @Query() query: Paged<PageQuery>): Promise<RevisionPage> {
    return this.page('runner', name.toLowerCase(), query);
  }

  @Route('GET /api/v1/monitors/:name/revisions', { ...LIST, summary: "A monitor's revisions with diffs, newest first" })
  ofMonitor(@Param('name') name: string, @Query() query: Paged<PageQuery>): Promise<RevisionPage> {
    return this.page('monitor', name.toLowerCase(), query);
  }

  private async page(kind: SubjectKind, name: string, { limit, cursor }: Paging): Promise<RevisionPage> {
    if (!NAME.test(name)) throw noSuch(kind, name);
    const paging = { limit: Math.min(limit, MOST_ON_A_PAGE), cursor };
    const [{ items, next_cursor }, diff] = await Promise.all([
      listRevisions(this.models, { kind, name }, paging),
      loadDiff(),
    ]);
    if (items.length === 0 && cursor === undefined) throw noSuch(kind, name);
    return { items: items.map(({ before, ...row }) => ({ ...row, diff: diff(before, row.definition) })), next_cursor };
  }
}
