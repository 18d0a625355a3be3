import { Controller, Param, Query } from '@nestjs/common';
import {
  NAME,
  type MonitorCounts,
  type MonitorLinePage,
  type MonitorLinesQuery,
  type MonitorSilence,
} from '#libs/contracts';
import { EventLog } from '#libs/event-log';
import { silenceStream } from '#libs/incidents';
import { monitorFileStream, noSuchMonitor } from '#libs/monitors';
import { monitorCounts, monitorLines, ReadModels } from '#libs/read-models';
import { Route, type Paged } from '../http/route';

@Controller()
export class MonitorSummariesController {
  constructor(
    private readonly log: EventLog,
    private readonly models: ReadModels,
  ) {}

  @Route('GET /api/v1/overview/monitors', {
    role: 'read',
    summary: 'A line for each monitor, the worst first',
    query: 'MonitorLinesQuery',
    reply: 'MonitorLinePage',
  })
  lines(@Query() query: Paged<MonitorLinesQuery>): Promise<MonitorLinePage> {
    return monitorLines(this.models, query);
  }

  @Route('GET /api/v1/overview/monitors/counts', {
    role: 'read',
    summary: 'How many monitors are in each state',
    reply: 'MonitorCounts',
  })
  counts(): Promise<MonitorCounts> {
    return monitorCounts(this.models);
  }

  @Route('GET /api/v1/monitors/:name/silence', {
    role: 'read',
    summary: "Until when a monitor's pages are held",
    reply: 'MonitorSilence',
  })
  silence(@Param('name') given: string): Promise<MonitorSilence> {
    const monitor = given.toLowerCase();
    return this.log.query((read) => {
      const file = NAME.test(monitor) && read(monitorFileStream, monitor);
      if (!file || file.removed) throw noSuchMonitor(monitor);
      const until = read(silenceStream, monitor);
      return { monitor, until: until !== null && Date.parse(until) > Date.now() ? until : null };
    });
  }
}
