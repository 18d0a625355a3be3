import { setTimeout as sleep } from 'node:timers/promises';
import { Controller, Param, Query } from '@nestjs/common';
import {
  NAME,
  type Monitor,
  type MonitorCheck,
  type MonitorPage,
  type MonitorsQuery,
  type NewEvent,
  type Read,
  type SlotGrid,
  type SlotsQuery,
} from '#libs/contracts';
import { EventLog } from '#libs/event-log';
import { manualCheckResult, noSuchMonitor, pauseMonitor, requestManualCheck, resumeMonitor } from '#libs/monitors';
import { uniqueId } from '#libs/platform';
import { ReadModels, findMonitor, listMonitors, slotGrid } from '#libs/read-models';
import { DEFAULT_EXTERNAL_CHECK_URL, readSettings } from '#libs/runs';
import { By, Route, type Paged } from '../http/route';

const POLL_MS = 200;

function resume(read: Read, request: { monitor: string; by: string }, now: Date): NewEvent[] {
  const externalCheckUrl = readSettings(read).external_check_url ?? DEFAULT_EXTERNAL_CHECK_URL;
  return resumeMonitor(read, { ...request, externalCheckUrl }, now);
}

@Controller()
export class MonitorsController {
  constructor(
    private readonly log: EventLog,
    private readonly models: ReadModels,
  ) {}

  @Route('GET /api/v1/monitors', {
    role: 'read',
    summary: 'Monitors, by name',
    query: 'MonitorsQuery',
    reply: 'MonitorPage',
  })
  list(@Query() query: Paged<MonitorsQuery>): Promise<MonitorPage> {
    return listMonitors(this.models, query);
  }

  @Route('GET /api/v1/monitors/:name', { role: 'read', summary: 'One monitor', reply: 'Monitor' })
  async get(@Param('name') given: string): Promise<Monitor> {
    const name = given.toLowerCase();
    const monitor = NAME.test(name) ? await findMonitor(this.models, name) : undefined;
    if (!monitor) throw noSuchMonitor(name);
    return monitor;
  }

  @Route('GET /api/v1/monitors/:name/slots', {
    role: 'read',
    summary: "A monitor's latest slots, with each probe's attempts and canary",
    query: 'SlotsQuery',
    reply: 'SlotGrid',
  })
  async slots(@Param('name') name: string, @Query() { limit }: Paged<SlotsQuery>): Promise<SlotGrid> {
    const monitor = await this.get(name);
    return slotGrid(this.models, monitor, limit, Date.now());
  }

  @Route('POST /api/v1/monitors/:name/pause', { role: 'operate', summary: 'Stop probing a monitor', reply: 'Monitor' })
  async pause(@Param('name') name: string, @By() by: string): Promise<Monitor> {
    await this.log.execute(pauseMonitor, { monitor: name.toLowerCase(), by });
    return this.get(name);
  }

  @Route('POST /api/v1/monitors/:name/resume', {
    role: 'operate',
    summary: 'Probe a monitor again, under a new revision',
    reply: 'Monitor',
  })
  async resume(@Param('name') name: string, @By() by: string): Promise<Monitor> {
    await this.log.execute(resume, { monitor: name.toLowerCase(), by });
    return this.get(name);
  }

  @Route('POST /api/v1/monitors/:name/check', {
    role: 'operate',
    summary: 'Have each probe check the target now, and wait for them; it moves no streak',
    reply: 'MonitorCheck',
    lasting: true,
  })
  async check(@Param('name') name: string, @By() by: string): Promise<MonitorCheck> {
    const check_id = uniqueId('check');
    await this.log.execute(requestManualCheck, { monitor: name.toLowerCase(), check_id, by });
    for (;;) {
      const result = await this.log.query((read) => manualCheckResult(read, check_id, new Date()));
      if (result) return result;
      await sleep(POLL_MS);
    }
  }
}
