import { Body, Controller, Param, Query } from '@nestjs/common';
import {
  derivedId,
  type ItemStatusRequest,
  type Output,
  type OutputPage,
  type OutputsQuery,
  type Read,
  type ReviewCounts,
  type WorkItemRequest,
} from '#libs/contracts';
import { Database, EventLog } from '#libs/event-log';
import { postWorkItem, readOutput, setItemStatus, showOutput } from '#libs/outputs';
import { uniqueId } from '#libs/platform';
import { listOutputs, outputRows, positionIn, ReadModels, reviewCounts } from '#libs/read-models';
import { SecretStore } from '#libs/secrets';
import { By, Route, type Paged } from '../http/route';
import { Trace, type NextTrace } from '../http/trace';
import { refuseSecrets } from '../runs/logged-text';

export function showing(id: string): (read: Read) => Output {
  return (read) => showOutput(readOutput(read, id));
}

@Controller()
export class OutputsController {
  constructor(
    private readonly database: Database,
    private readonly log: EventLog,
    private readonly models: ReadModels,
    private readonly secrets: SecretStore,
  ) {}

  @Route('GET /api/v1/outputs', {
    role: 'read',
    summary: 'Outputs, newest first',
    query: 'OutputsQuery',
    reply: 'OutputPage',
  })
  list(@Query() { cursor, runner, ...query }: Paged<OutputsQuery>): Promise<OutputPage> {
    const filter = { ...query, runner: runner?.toLowerCase(), before: positionIn(cursor) };
    return this.models.read(outputRows, () => listOutputs(this.database, filter));
  }

  @Route('GET /api/v1/outputs/counts', {
    role: 'read',
    summary: 'How many outputs wait for a person',
    reply: 'ReviewCounts',
  })
  counts(): Promise<ReviewCounts> {
    return this.models.read(outputRows, () => reviewCounts(this.database));
  }

  @Route('GET /api/v1/outputs/:output_id', { role: 'read', summary: 'One output', reply: 'Output' })
  get(@Param('output_id') id: string): Promise<Output> {
    return this.log.query(showing(id));
  }

  @Route('PUT /api/v1/outputs/:output_id/item-status', {
    role: 'operate',
    summary: 'Change the status of a kept item',
    body: 'ItemStatusRequest',
    reply: 'Output',
  })
  update(
    @Param('output_id') output_id: string,
    @Body() { item_status }: ItemStatusRequest,
    @By() by: string,
  ): Promise<Output> {
    return this.log.execute(setItemStatus, { output_id, item_status, by }, { reply: showing(output_id) });
  }

  @Route('POST /api/v1/work-items', {
    role: 'trigger',
    summary: 'Add a work item, which is announced as work_item.created',
    body: 'WorkItemRequest',
    reply: 'Output',
    headers: { traceparent: 'The W3C trace context that its event carries.' },
    status: 201,
  })
  async post(@Body() request: WorkItemRequest, @Trace() trace: NextTrace, @By() by: string): Promise<Output> {
    await refuseSecrets(this.secrets, 'work item', JSON.stringify(request));
    const { title, body = '', key } = request;
    const output_id = key === undefined ? uniqueId('out') : derivedId('out', 'posted', key);
    const item = { output_id, title, body, key: key ?? output_id, by };
    return this.log.execute(postWorkItem, item, { traceparent: trace(), reply: showing(output_id) });
  }
}
